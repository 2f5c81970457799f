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
    rests: dict[str, float], font: list[Any], shown: int, batch: int, repeats: int
) -> Answer:
    """The 1981 word model, a `batch` of words at a time: the chance of naming each last letter."""
    letters_of = np.array([[ord(x) - ord("A") for x in word] for word in rests])
    spells = np.eye(26)[letters_of].reshape(len(rests), -1)
    upward, downward = np.where(spells, 0.07, -0.04).T.copy(), 0.3 * spells
    strokes, rest = np.array(font), np.array(list(rests.values()))
    likeness = np.where(strokes[:, None] == strokes, 0.005, -0.15).sum(axis=2)

    def moved(a: Any, net: Any, rest: Any) -> Any:
        return np.clip(a + net * np.where(net > 0, 1 - a, a + 0.2) - 0.07 * (a - rest), -0.2, 1)

    def read(own: Any) -> Any:
        seen = likeness[own].reshape(len(own), -1).squeeze()  # One word is quickest as vectors.
        letter, word, mean = 0 * seen, rest, 0
        for _ in range(15):
            up, down = np.maximum(letter, 0), np.maximum(word, 0)
            letter = moved(letter, seen + down @ downward, 0)
            word = moved(word, up @ upward - 0.21 * (down.sum(axis=-1, keepdims=True) - down), rest)
            mean = mean + 0.05 * (letter[..., -26:] - mean)
        strengths = np.exp(10 * np.atleast_2d(mean))
        return strengths[np.arange(len(own)), own[:, -1]] / strengths.sum(axis=1)

    batches = np.split(letters_of[:shown], range(batch, shown, batch))
    seconds, chances = best_of(repeats, lambda: np.concatenate(list(map(read, batches))))
    return {"seconds": seconds, "chances": chances}


if __name__ == "__main__":
    serve(dense_network, read_words)
