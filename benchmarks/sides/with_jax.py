"""JAX in double precision, with a compiled scan over the steps. Compiling is not timed."""

import os
from typing import Any

import jax
import jax.numpy as jnp

from .. import dense
from ..timing import best_of
from . import Answer, mean_and_se, serve


def dense_network(units: int, trials: int, noise: float, repeats: int) -> Answer:
    def run(weights: Any, inputs: Any) -> Any:
        def step(x: Any, key: Any) -> tuple[Any, None]:
            net = inputs + jax.nn.sigmoid(x) @ weights
            if noise:
                net += noise * jax.random.normal(key, x.shape)
            return x + dense.RATE * (net - x), None

        keys = jax.random.split(jax.random.key(1), dense.STEPS)
        x, _ = jax.lax.scan(step, jnp.zeros((trials, units)), keys)
        return jax.nn.sigmoid(x).mean(axis=1)

    compiled, given = jax.jit(run), list(map(jnp.asarray, dense.weights_and_inputs(units)))
    seconds, means = best_of(repeats + 1, lambda: compiled(*given).block_until_ready())
    return {"seconds": seconds, "activation": mean_and_se(means)}


if __name__ == "__main__":
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # It has a thread for each core.
    jax.config.update("jax_enable_x64", True)
    serve(dense_network)
