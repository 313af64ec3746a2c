"""Values for the `scoring` argument of scikit-learn's searches."""

from sklearn.metrics import make_scorer

from crfkit.estimator.metrics import flat_accuracy_score, sequence_accuracy_score

__all__ = ["flat_accuracy", "sequence_accuracy"]

flat_accuracy = make_scorer(flat_accuracy_score)
"""Scores by the fraction of tokens whose label is right."""

sequence_accuracy = make_scorer(sequence_accuracy_score)
"""Scores by the fraction of sequences in which every label is right."""
