"""The feature-based model and its training. Importing this package loads no NumPy."""
