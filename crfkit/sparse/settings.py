"""The settings of every sparse task."""

from crfkit.settings import Settings, setting

ALGORITHMS = ("lbfgs", "adagrad", "l2sgd", "ap", "pa", "arow")


class SparseSettings(Settings):
    """The objective is the sum of -log p(labels | sentence), plus c1 * sum|w| + c2 * sum(w^2)."""

    algorithm: str = setting(
        "lbfgs",
        "lbfgs finds the optimum, and adagrad is the quickest. ap (averaged perceptron), pa (passive-aggressive) "
        "and arow learn from mistakes, and give no calibrated probabilities.",
        choices=ALGORITHMS,
    )
    c1: float = setting(0.0, "L1 penalty, which makes the model smaller (lbfgs, adagrad).", minimum=0)
    c2: float = setting(0.1, "L2 penalty (lbfgs, adagrad, l2sgd).", minimum=0)
    max_iterations: int | None = setting(
        None, "Most passes over the data; if unset, 300 for lbfgs, 10 for adagrad, and 30 for the others.", minimum=1
    )
    patience: int = setting(
        3, "Stop after this many epochs without a gain on dev; an lbfgs epoch is 10 iterations.", minimum=1
    )
    tolerance: float = setting(
        1e-4, "Stop when 10 iterations lower the loss by less than this fraction (lbfgs, adagrad, l2sgd).", minimum=0
    )
    learning_rate: float = setting(
        0.4, "Step size of adagrad, which shortens it where many weights make up a score.", minimum=1e-9
    )
    pa_type: int = setting(
        1, "Passive-aggressive variant: 0 has no slack, 1 is PA-I, 2 is PA-II.", minimum=0, maximum=2
    )
    pa_c: float = setting(1.0, "Aggressiveness of PA-I and PA-II; smaller values suit noisy labels.", minimum=1e-9)
    pa_error_sensitive: bool = setting(True, "Ask of pa a margin of the square root of the errors, in place of 1.")
    pa_averaging: bool = setting(True, "Average the weights of pa over all its steps.")
    arow_variance: float = setting(1.0, "Initial variance of each weight under arow.", minimum=1e-9)
    arow_gamma: float = setting(1.0, "Regularisation of arow; larger values take smaller steps.", minimum=1e-9)
    min_freq: float = setting(0.0, "Give no weight to a (feature, label) pair seen fewer times than this.", minimum=0)
    candidate_states: bool = setting(
        False, "Also weigh a feature with the wrong candidates of its tokens, so that it can count against them."
    )
    all_possible_states: bool = setting(False, "Weigh every feature with every label, seen together or not.")
    all_possible_transitions: bool = setting(False, "Weigh every pair of labels, seen next to each other or not.")
    min_weight: float = setting(0.0, "Drop smaller weights from the finished model.", minimum=0)
    half_precision: bool = setting(False, "Round the finished model's weights to 16 bits, which halves their size.")
    stay_near_start: bool = setting(
        True, "In a warm start, penalise each weight's distance from its starting value, so that less is forgotten."
    )
