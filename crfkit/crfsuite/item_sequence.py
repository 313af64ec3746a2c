"""python-crfsuite's `ItemSequence`."""

from typing import Any

from crfkit.errors import CrfkitError
from crfkit.estimator.sequences import as_items
from crfkit.features.item_names import flatten_item


class ItemSequence:
    """A copy of one sequence's features, as the attributes and values that a model sees.

    Args:
        pyseq: For each token, a dict of features or a list of attribute names.
    """

    def __init__(self, pyseq: Any) -> None:
        self._items = []
        for position, item in enumerate(as_items(pyseq, "the sequence")):
            try:
                self._items.append(flatten_item(item))
            except CrfkitError as error:
                raise CrfkitError(f"item {position}: {error}") from None

    def items(self) -> list[dict[str, float]]:
        """For each token, a dict from attribute to value. The values of a repeated attribute have added up."""
        return [dict(item) for item in self._items]

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<ItemSequence of size {len(self)}>"
