"""A training's progress in the words of CRFsuite's log, which callers' callbacks and parsers expect."""

from collections.abc import Iterator, Mapping
from typing import Any

from crfkit.estimator.model import ItemModel
from crfkit.estimator.training import TrainingRun

TITLES = {
    "lbfgs": "L-BFGS optimization",
    "l2sgd": "Stochastic Gradient Descent (SGD)",
    "ap": "Averaged perceptron",
    "pa": "Passive Aggressive",
    "arow": "Adaptive Regularization of Weights (AROW)",
    "adagrad": "AdaGrad",
}
# The caption of each figure of an iteration, in CRFsuite's order.
CAPTIONS = {
    "loss": "Loss",
    "feature_norm": "Feature norm",
    "error_norm": "Error norm",
    "active_features": "Active features",
    "linesearch_trials": "Line search trials",
    "linesearch_step": "Line search step",
    "learning_rate": "Learning rate (eta)",
    "time": "Seconds required for this iteration",
}
_FEATURE_PREFIX = "feature."


def opening(parameters: Mapping[str, Any], holdout: int) -> Iterator[str]:
    if holdout >= 0:
        yield from (f"Holdout group: {holdout + 1}\n", "\n")
    yield from ("Feature generation\n", "type: CRF1d\n")
    yield from (_line(name, value) for name, value in parameters.items() if name.startswith(_FEATURE_PREFIX))


def features_generated(training: TrainingRun, seconds: float, parameters: Mapping[str, Any]) -> Iterator[str]:
    # CRFsuite's progress bar: one message for every 2%.
    yield from ("." if step % 5 else str(step // 5) for step in range(51))
    yield from ("\n", _line("Number of features", training.weight_count), f"Seconds required: {seconds:.3f}\n", "\n")
    yield f"{TITLES[training.algorithm]}\n"
    yield from (_line(name, value) for name, value in parameters.items() if not name.startswith(_FEATURE_PREFIX))
    yield "\n"


def iteration(training: TrainingRun, figures: Mapping[str, Any], holdout_sequences: int) -> Iterator[str]:
    yield f"***** {'Epoch' if training.algorithm == 'l2sgd' else 'Iteration'} #{figures['num']} *****\n"
    yield from (_line(caption, figures[key]) for key, caption in CAPTIONS.items() if key in figures)
    if figures["scores"]:
        yield from _holdout_scores(figures, holdout_sequences)
    yield "\n"


def trained(seconds: float) -> Iterator[str]:
    yield from (f"Total seconds required for training: {seconds:.3f}\n", "\n")


def storing(training: TrainingRun, model: ItemModel) -> Iterator[str]:
    yield "Storing the model\n"
    yield f"Number of active features: {sum(map(len, model.weights))} ({training.weight_count})\n"
    yield f"Number of active attributes: {model.index.state_count} ({training.attribute_count})\n"
    yield f"Number of active labels: {len(model.labels)} ({len(model.labels)})\n"


def stored(seconds: float) -> Iterator[str]:
    yield from (f"Seconds required: {seconds:.3f}\n", "\n")


def _holdout_scores(figures: Mapping[str, Any], sequences: int) -> Iterator[str]:
    scores = figures["scores"]
    yield "Performance by label (#match, #model, #ref) (precision, recall, F1):\n"
    for label, score in scores.items():
        rates = ", ".join(f"{rate:.4f}" if score.ref else "******" for rate in score[3:])
        yield f"    {label}: ({score.match}, {score.model}, {score.ref}) ({rates})\n"
    yield "Macro-average precision, recall, F1: ({avg_precision:f}, {avg_recall:f}, {avg_f1:f})\n".format(**figures)
    items = sum(score.ref for score in scores.values())
    for unit, total in (("item", items), ("instance", sequences)):
        accuracy = figures[f"{unit}_accuracy"]
        yield f"{unit.title()} accuracy: {accuracy * total} / {total} ({float(accuracy):.4f})\n"


def _line(caption: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{caption}: {value:f}\n"
    return f"{caption}: {int(value) if isinstance(value, bool) else value}\n"
