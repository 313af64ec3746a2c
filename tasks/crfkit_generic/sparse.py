"""The generic task."""

from collections.abc import Sequence
from typing import Any

from crfkit import CrfkitError, SparseTask, setting
from crfkit.features import crfpp, with_columns
from crfkit_generic import folding
from crfkit_generic.datasets import DATASETS
from crfkit_generic.default_features import column_features, token_features

# A treebank's fields are annotated together, so each gives much of the others away.
TREEBANK_FIELDS = frozenset(("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"))


class Generic(SparseTask):
    """Any corpus in any language, with default features or a CRF++ template."""

    name = "generic"
    datasets = DATASETS
    learns_tokenization = True

    c1: float | None = setting(  # type: ignore[assignment]
        None, "L1 penalty; if unset, 0.05 for the default features with lbfgs, and otherwise 0.", minimum=0
    )
    c2 = 0.05
    template: str | None = setting(None, "A CRF++ template, in place of the default features.", from_file=True)
    use_column: tuple[str, ...] = setting(
        (), "A column for the default features, such as 1, or none; if unset, all but CoNLL-U's. Tagging needs it too."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.c1 is None:  # the default features overlap a lot, and do better with most weights at zero
            object.__setattr__(self, "c1", 0.05 if self.template is None and self.algorithm == "lbfgs" else 0.0)
        if self.template is not None:
            if self.use_column:
                raise CrfkitError("a template names its own columns; leave out --use-column")
            crfpp(self.template)  # a fault should show before the data is read
        if "none" in self.use_column and len(self.use_column) > 1:
            raise CrfkitError("--use-column none stands alone; leave it out to use the others")

    @property
    def mark_span_ends(self) -> bool:  # type: ignore[override]
        """A template is run as CRF++ runs it, on the labels as they are."""
        return self.template is None

    def fold(self, token: str) -> str:
        return folding.fold(token)

    def features(self) -> Sequence[Any]:
        if self.template is not None:
            return crfpp(self.template)
        if self.use_column:
            return [token_features(), [column_features(name) for name in self.use_column if name != "none"]]
        return [token_features(), with_columns(_of_every_column)]


def _of_every_column(names: Sequence[str]) -> list[Any]:
    is_treebank = len(TREEBANK_FIELDS.intersection(names)) > len(TREEBANK_FIELDS) / 2  # all but those with the labels
    return [column_features(name) for name in names if not (is_treebank and name in TREEBANK_FIELDS)]
