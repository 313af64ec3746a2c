"""Sequences of CRFsuite's items, for the tests that compare crfkit with CRFsuite."""

import random


def noisy_data(count, seed):
    """Every kind of item, and labels that the features only hint at."""
    rng, xseqs, yseqs = random.Random(seed), [], []
    for _ in range(count):
        words = rng.choices("abcdeя", k=rng.randint(1, 6))
        yseqs.append([rng.choice([*["O", "B-X", "I-X"][: 1 + ord(word) % 3], word.upper()]) for word in words])
        xseqs.append(
            [
                {"w": word, "first": not n, "size": rng.random() * 3, "near": {"last": words[n - 1]}, "k": ["l", word]}
                if rng.random() < 0.8
                else [f"w:{word}", "twice", "twice"]
                for n, word in enumerate(words)
            ]
        )
    return xseqs, yseqs


X, Y = noisy_data(40, 0)
X_TEST, Y_TEST = noisy_data(10, 1)
