"""Learns the lemma weights: a log-linear choice among each word's options."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from crfkit import Sentence, write_then_rename
from crfkit_ru.language.text import fold
from crfkit_ru.morph.lemmas.choice import WEIGHTS_FILE, LemmaModel, context_of, fixed_lemma, memory_key, with_remembered
from crfkit_ru.morph.lemmas.options import Options, options

L2_PENALTY = 0.15
CONTEXT_SCALE = 0.8  # smaller values penalise the many features of the context more
MIN_WEIGHT = 0.03
_SEPARATOR = "\t"


class _Use(NamedTuple):
    token: str
    tag: str
    lemma: str
    options: Options
    context: list[str]
    weight: float


def train(gold: Sequence[Sentence], predicted: Sequence[Sentence] = ()) -> LemmaModel:
    """From sentences with a `lemma` column and full tags as labels.

    `predicted` are the same sentences with tags from models that did not see them, which teach how far to trust a tag.
    """
    uses = list(_uses(gold))
    remembered: dict[str, Counter[str]] = defaultdict(Counter)
    for use in filter(_is_worth_remembering, uses):
        remembered[memory_key(use.options, use.tag)][use.lemma] += 1
    choices = []
    for use in (*uses, *_uses(predicted)):
        counts = Counter(remembered.get(memory_key(use.options, use.tag), {}))
        counts[use.lemma] = max(counts[use.lemma] - 1, 0)  # a new text does not hold this very use
        found = with_remembered(use.options, counts, use.token, use.tag)
        if len(found) > 1 and use.lemma in found:
            choices.append(use._replace(options=found))
    weights: dict[str, float] = {}
    context_weights: dict[str, dict[str, float]] = defaultdict(dict)
    for name, weight in sorted(_fit(choices).items()):
        lemma, is_context, clue = name.partition(_SEPARATOR)
        if abs(weight) >= MIN_WEIGHT:
            if is_context:
                context_weights[lemma][clue] = round(CONTEXT_SCALE * weight, 2)
            else:
                weights[name] = round(weight, 2)
    return LemmaModel(weights, context_weights, remembered)


def save_model(model: LemmaModel) -> None:
    text = json.dumps(model._asdict(), ensure_ascii=False, sort_keys=True)
    with write_then_rename(WEIGHTS_FILE) as path:
        path.write_bytes(gzip.compress(text.encode(), mtime=0))


def _uses(sentences: Iterable[Sentence]) -> Iterator[_Use]:
    for sentence in sentences:
        tokens = list(map(fold, sentence.tokens))
        tags = [tag if isinstance(tag, str) else "X" for tag in sentence.labels or ()]
        for at, (token, tag, lemma) in enumerate(zip(tokens, tags, sentence.columns["lemma"], strict=True)):
            if lemma != "_" and not fixed_lemma(token, tag):
                context = [] if tag.startswith("PROPN") else list(context_of(tokens, tags, at))
                yield _Use(token, tag, fold(lemma).lower(), options(token, tag), context, sentence.weight)


def _is_worth_remembering(use: _Use) -> bool:
    """The treebanks waver over a verb's aspect and voice, and a name or an abbreviation may stand for anything."""
    is_excluded = use.tag.startswith(("PROPN", "VERB", "AUX")) or "Abbr" in use.tag or len(use.token) < 3
    return use.lemma not in use.options and use.lemma.isalpha() and not is_excluded


def _fit(choices: Sequence[_Use]) -> dict[str, float]:
    """Maximises the likelihood of the right options, less an L2 penalty."""
    ids: dict[str, int] = {}
    rows = []
    for use in choices:
        for lemma, features in use.options.items():
            clues = [(f"{lemma}{_SEPARATOR}{clue}", CONTEXT_SCALE) for clue in use.context]
            rows.append(
                [(ids.setdefault(name, len(ids)), value) for name, value in [*((name, 1) for name in features), *clues]]
            )
    columns, values = zip(*(entry for row in rows for entry in row), strict=True)
    matrix = csr_array((values, columns, np.cumsum([0, *map(len, rows)])), dtype=np.float64)
    sizes = np.array([len(use.options) for use in choices])
    starts = np.cumsum(sizes) - sizes
    is_right = np.array([lemma == use.lemma for use in choices for lemma in use.options])
    row_weights = np.repeat([use.weight for use in choices], sizes)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        log_probabilities = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        loss = -(row_weights * log_probabilities)[is_right].sum() + L2_PENALTY * weights @ weights
        errors = row_weights * (np.exp(log_probabilities) - is_right)
        return loss, matrix.T @ errors + 2 * L2_PENALTY * weights

    fitted = minimize(loss_and_gradient, np.zeros(len(ids)), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return dict(zip(ids, fitted.x.tolist(), strict=True))
