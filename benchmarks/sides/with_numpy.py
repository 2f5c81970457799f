"""Plain NumPy, with all the trials as one matrix."""

from typing import Any

import numpy as np

from .. import dense
from ..timing import best_of
from . import Answer, mean_and_se, serve


def dense_network(units: int, trials: int, noise: float, repeats: int) -> Answer:
    weights, inputs = dense.weights_and_inputs(units)

    def run() -> Any:
        rng, x = np.random.default_rng(1), np.zeros((trials, units))
        for _ in range(dense.STEPS):
            net = inputs + (1 / (1 + np.exp(-x))) @ weights
            if noise:
                net += noise * rng.standard_normal(x.shape)
            x += dense.RATE * (net - x)
        return (1 / (1 + np.exp(-x))).mean(axis=1)

    seconds, means = best_of(repeats, run)
    return {"seconds": seconds, "activation": mean_and_se(means)}


def read_words(
    words: list[str], rests: list[float], font: list[Any], shown: int, repeats: int
) -> Answer:
    """The 1981 word model, a word at a time: the chance of naming its last letter."""
    letters_of = np.array([[ord(x) - ord("A") for x in word] for word in words])
    spells = np.eye(26)[letters_of].reshape(len(words), -1)
    upward, downward = np.where(spells, 0.07, -0.04), 0.3 * spells.T
    strokes, rest = np.array(font), np.array(rests)
    likeness = np.where(strokes[:, None] == strokes, 0.005, -0.15).sum(axis=2)

    def moved(a: Any, net: Any, rest: Any) -> Any:
        return np.clip(a + net * np.where(net > 0, 1 - a, a + 0.2) - 0.07 * (a - rest), -0.2, 1)

    def read(own: Any) -> float:
        seen, letter, word, mean = likeness[own].ravel(), np.zeros(4 * 26), rest, np.zeros(26)
        for _ in range(15):
            up, down = np.maximum(letter, 0), np.maximum(word, 0)
            letter = moved(letter, seen + downward @ down, 0)
            word = moved(word, upward @ up - 0.21 * (down.sum() - down), rest)
            mean += 0.05 * (letter[-26:] - mean)
        return float(np.exp(10 * mean[own[-1]]) / np.exp(10 * mean).sum())

    seconds, chances = best_of(repeats, lambda: [read(own) for own in letters_of[:shown]])
    return {"seconds": seconds, "chances": chances}


if __name__ == "__main__":
    serve(dense_network, read_words)
