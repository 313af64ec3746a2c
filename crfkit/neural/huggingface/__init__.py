"""Pretrained encoders from Hugging Face. Only this package imports transformers, which is an extra."""
