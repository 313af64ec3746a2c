"""From the rows of any table or JSON file to sentences: a token a row, or a whole record a row."""
