"""How numerals and units are spelled and inflected."""
