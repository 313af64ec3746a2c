"""Scores, gradients and updates of a sparse model."""
