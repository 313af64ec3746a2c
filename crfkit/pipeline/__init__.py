"""The steps of training and tagging: read, encode, score, decode, render."""
