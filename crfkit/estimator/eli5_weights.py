"""The estimator's weights as eli5 shows those of sklearn-crfsuite: the transitions, and each label's top features."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import eli5
import numpy as np
from eli5.base import Explanation, FeatureWeight, FeatureWeights, TargetExplanation, TransitionFeatureWeights
from eli5.utils import get_target_display_names

from crfkit.errors import CrfkitError

Top = int | Sequence[int | None] | None


def register(estimator_class: type) -> None:
    if estimator_class not in eli5.explain_weights.registry:
        eli5.explain_weights.register(estimator_class, explain_weights)


def explain_weights(
    crf: Any,
    top: Top = 20,
    target_names: Any = None,
    targets: Sequence[str] | None = None,
    feature_re: Any = None,
    feature_filter: Callable[[str], bool] | None = None,
) -> Explanation:
    """The arguments are those of `eli5.explain_weights`."""
    if (labels := crf.classes_) is None:
        raise CrfkitError("this CRF has learned nothing yet; call fit first")
    weights_by_label: dict[str, list[FeatureWeight]] = {label: [] for label in labels}
    for (attribute, label), weight in crf.state_features_.items():
        if (feature_re is None or re.search(feature_re, attribute)) and (
            not feature_filter or feature_filter(attribute)
        ):
            weights_by_label[label].append(FeatureWeight(attribute, weight))
    targets = sorted(labels, key=_span_order) if targets is None else targets
    shown = [(labels[index], name) for index, name in get_target_display_names(labels, target_names, targets)]
    transitions = [[crf.transition_features_.get((before, after), 0.0) for after, _ in shown] for before, _ in shown]
    return Explanation(
        estimator=repr(crf),
        method="CRF",
        targets=[TargetExplanation(name, feature_weights=_top(weights_by_label[label], top)) for label, name in shown],
        transition_features=TransitionFeatureWeights([name for _, name in shown], np.array(transitions)),
    )


def _top(weights: list[FeatureWeight], top: Top) -> FeatureWeights:
    """`top` is how many weights to show, or a pair: how many positive ones, and how many negative."""
    ranked = sorted(weights, key=lambda feature: -abs(feature.weight))
    positive = [feature for feature in ranked if feature.weight > 0]
    negative = [feature for feature in ranked if feature.weight < 0]
    if isinstance(top, Sequence):
        positive_count, negative_count = top
    else:
        positive_count = sum(feature.weight > 0 for feature in ranked[:top])
        negative_count = len(ranked[:top]) - positive_count
    shown_positive = positive[:positive_count]
    shown_negative = negative[:negative_count]
    return FeatureWeights(
        shown_positive, shown_negative, len(positive) - len(shown_positive), len(negative) - len(shown_negative)
    )


def _span_order(label: str) -> tuple[str, str]:
    """Plain labels such as O come first, and B-PER stands beside I-PER."""
    return label[2:] if label[1:2] == "-" else "", label
