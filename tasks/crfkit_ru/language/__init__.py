"""Russian tokens, words and dictionary analyses, shared by every Russian task."""
