"""The public corpora that the generic tasks know by name."""

from crfkit import Dataset, Download

_CONLL2000 = (
    "https://raw.githubusercontent.com/teropa/nlp/f89bc5a15b516208de1cfe2abe9692b7ed9a43e2/resources/corpora/conll2000"
)


def _conll2000(split: str, sha256: str) -> list[Download]:
    return [Download(f"en/conll2000/{split}.txt", f"{_CONLL2000}/{split}.txt", sha256)]


DATASETS = {
    "conll2000": Dataset(
        "CoNLL-2000 chunking (Tjong Kim Sang and Buchholz, 2000): Wall Street Journal text from the Penn Treebank, "
        "in a third party's copy. It states no licence, so use it for evaluation only.",
        train=_conll2000("train", "82033cd7a72b209923a98007793e8f9de3abc1c8b79d646c50648eb949b87cea"),
        test=_conll2000("test", "73b7b1e565fa75a1e22fe52ecdf41b6624d6f59dacb591d44252bf4d692b1628"),
    )
}
