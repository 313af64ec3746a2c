"""What `SparseTask.features()` is made of."""

from crfkit.features.crfpp_template import crfpp
from crfkit.features.definitions import Feature, bias, column, dense, edge, per_sentence, with_columns, word
from crfkit.features.gazetteers import gazetteer

__all__ = ["Feature", "bias", "column", "crfpp", "dense", "edge", "gazetteer", "per_sentence", "with_columns", "word"]
