"""Two noisy networks as plain numbers, and a plain NumPy stepper to check both sides against.

Each step, x += (input + activations @ weights - leak * x) * step + noise * sqrt(step) * N(0, 1).
An activation is max(x, 0), or the logistic of x plus a bias. A trial ends at the threshold.
"""

from typing import Any

import numpy as np

from .sides import Answer, of_choices

# PsyNeuLink floors the activation and not the state, so every side does so here.
LCA = {
    "inputs": [2.5, 2, 1.5],
    "weights": (-0.5 * (1 - np.eye(3))).tolist(),
    "responses": [0, 1, 2],
    "logistic_bias": None,
    "leak": 0.5,
    "noise": 0.5,
    "step": 0.001,
    "threshold": 1,
}


def _stroop_weights() -> Any:
    colour, word, task, response = [0, 1, 2], [3, 4, 5], [6, 7], [8, 9]
    weights = np.zeros((10, 10))
    for layer in (colour, word, task, response):
        weights[np.ix_(layer, layer)] = np.eye(len(layer)) - 1
    for pathway, demand, strength in ((colour, task[0], 9), (word, task[1], 11)):
        weights[demand, pathway] = 2
        weights[pathway[:2], response] = strength
    return weights.tolist()


# Naming the red ink of the word "green". PsyNeuLink's threshold watches every unit, so the
# weights are such that only the responses come near it.
STROOP = {
    "inputs": [1, 0, 0, 0, 1, 0, 1.5, 0, 0, 0],
    "weights": _stroop_weights(),
    "responses": [8, 9],
    "logistic_bias": -2,
    "leak": 1,
    "noise": 0.3,
    "step": 0.0055,
    "threshold": 0.8,
}


def stepped_plainly(network: dict[str, Any], trials: int) -> Answer:
    weights, bias, step = np.array(network["weights"]), network["logistic_bias"], network["step"]
    rng, responses = np.random.default_rng(1), np.array(network["responses"])

    def activations(x: Any) -> Any:
        return np.maximum(x, 0) if bias is None else 1 / (1 + np.exp(-x - bias))

    x, count = np.zeros((trials, len(weights))), 0
    winners: list[int] = []
    steps: list[int] = []
    while len(x):
        x += (network["inputs"] + activations(x) @ weights - network["leak"] * x) * step
        x += rng.normal(0, network["noise"] * step**0.5, x.shape)
        count += 1
        racing = activations(x[:, responses])
        has_ended = racing.max(axis=1) >= network["threshold"]
        winners.extend(responses[racing[has_ended].argmax(axis=1)])
        steps += [count] * has_ended.sum()
        x = x[~has_ended]
    return of_choices(winners, steps, network)
