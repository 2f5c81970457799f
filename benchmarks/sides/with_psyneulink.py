"""PsyNeuLink in LLVM mode. One mechanism holds the network, so no step waits on a scheduler."""

from typing import Any

import numpy as np
import psyneulink as pnl

from ..timing import best_of
from . import Answer, of_choices, serve


def run_network(network: dict[str, Any], trials: int, repeats: int) -> Answer:
    bias = network["logistic_bias"]
    units = pnl.LCAMechanism(
        input_shapes=len(network["inputs"]),
        function=pnl.ReLU() if bias is None else pnl.Logistic(bias=bias),
        matrix=np.array(network["weights"]),
        leak=network["leak"],
        noise=pnl.NormalDist(standard_deviation=network["noise"], seed=1),
        time_step_size=network["step"],
        threshold=network["threshold"],
        reset_stateful_function_when=pnl.AtTrialStart(),
        output_ports=[pnl.RESULT, pnl.DECISION_STEPS],
    )
    composition, inputs = pnl.Composition(nodes=[units]), {units: [network["inputs"]]}

    def run() -> Any:
        composition.run(inputs, num_trials=trials, execution_mode=pnl.ExecutionMode.LLVMRun)
        return composition.results[-trials:]

    seconds, results = best_of(repeats, run)
    winners = [np.argmax(activations) for activations, _ in results]
    steps = np.ravel([count for _, count in results])
    return {"seconds": seconds} | of_choices(winners, steps, network)


if __name__ == "__main__":
    serve(run_network)
