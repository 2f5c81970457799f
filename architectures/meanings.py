"""What the built-in models' parameters mean, for sliders and methods paragraphs."""

import netsim as ns


def described(net: ns.Network, meanings: dict[str, str]) -> ns.Network:
    """Which parameters a model has depends on its options, so a table may have some to spare."""
    return net.describe(**{name: words for name, words in meanings.items() if name in net.declared})


# Diffusion models. `ns.diffusion` describes the parameters that all of them have.
SPOTLIGHT = {
    "p": "perceptual input of an item",
    "p_outer": "perceptual input of an outer flanker",
    "sd_a": "initial width of attention",
    "r_d": "rate at which attention narrows",
    "t_s": "time of selection",
}
DSTP = {
    "c": "boundary separation of stimulus selection",
    "mu_ss": "drift of stimulus selection",
    "mu_tar": "early drift from the target",
    "mu_fl": "early drift from the flankers",
    "mu_rs2": "drift after selection",
}
DMC = {
    "mu_c": "drift of the controlled process",
    "amplitude": "height of the automatic pulse",
    "tau": "time scale of the automatic pulse",
    "shape": "shape of the automatic pulse",
    "sd_z": "SD of the starting point",
}

RACE = {
    "v": "drift of the correct response",
    "v_error": "drift of a wrong response",
    "v_distractor": "added drift of the distractor's response",
    "A": "range of starting points",
    "B": "gap from the highest start to the threshold",
    "sv": "SD of the correct response's drift",
    "sv_error": "SD of a wrong response's drift",
    "s": "noise of the correct response",
    "s_error": "noise of a wrong response",
    "amplitude": "height of the distractor's pulse",
    "tau": "time to the pulse's peak",
}
LOGNORMAL_RACE = {
    "m": "mean log time of the correct response",
    "m_error": "mean log time of a wrong response",
    "m_distractor": "added log time of the distractor's response",
    "s": "SD of the correct response's log time",
    "s_error": "SD of a wrong response's log time",
}

_NETWORK = {
    "decay": "rate of decay",
    "rate": "rate at which units follow their input",
    "noise": "SD of the noise",
    "threshold": "response threshold",
    "rivalry": "inhibition within a layer",
    "inhibition": "inhibition within a layer",
    "colour_weight": "weight from colours to responses",
    "word_weight": "weight from words to responses",
    "task_weight": "weight from a task to its pathway",
}
LCA = _NETWORK | {
    "leak": "rate of leak",
    "inhibition": "inhibition between responses",
    "baseline": "input to every response",
    "ink_input": "input from the ink",
    "word_input": "input from the word",
}
SLAM = {
    "decay": "rate of decay",
    "noise": "SD of the noise",
    "motor_gain": "gain of the response level",
    "readiness": "priming of the possible answers",
    "stimulus": "input from an object",
    "attribute_set": "input from the instruction",
    "cue": "input from the verbal cue",
    "mapping_rivalry": "inhibition among conjunctions",
    "feature_rivalry": "inhibition among features",
    "motor_rivalry": "inhibition among responses",
    "up_excite": "excitation of features by conjunctions",
    "up_inhibit": "inhibition of features by conjunctions",
    "down_excite": "excitation of conjunctions by features",
    "down_inhibit": "inhibition of conjunctions by features",
    "motor_excite": "excitation of responses by features",
    "motor_inhibit": "inhibition of responses by features",
    "word_strength": "strength of the direct route from words",
    "word_excite": "excitation of responses by words",
    "word_inhibit": "inhibition of responses by words",
    "word_down_excite": "excitation of words by features",
    "word_down_inhibit": "inhibition of words by features",
    "word_rivalry": "inhibition among words",
    "lingering_inhibition": "inhibition of what was ignored",
    "inhibition_keep": "persistence of that inhibition",
}
BOTVINICK_STROOP = _NETWORK | {
    "bias": "bias of the colour and word units",
    "settling_cycles": "cycles with the task alone",
    "gain": "gain from the responses to the drift",
}
COHEN_STROOP = _NETWORK | {
    "bias": "bias of the hidden units",
    "colour_in": "weight from colours to hidden units",
    "word_in": "weight from words to hidden units",
    "colour_out": "output weight of the colour pathway",
    "word_out": "output weight of the word pathway",
    "gain": "gain from the outputs to the drift",
    "a": "boundary separation",
    "s": "diffusion coefficient",
}
ERIKSEN = _NETWORK | {
    "letter_input": "input to each letter shown",
    "centre_input": "input to central attention",
    "priming": "priming of both responses",
    "response_weight": "weight from letters to responses",
    "attention_weight": "weight between letters and attention",
    "letter_rivalry": "inhibition among letters",
    "attention_rivalry": "inhibition among attention units",
    "response_rivalry": "inhibition between responses",
}
CONFLICT_ADAPTATION = ERIKSEN | {
    "control_gain": "effect of conflict on attention",
    "base_control": "central attention without conflict",
    "first_control": "central attention on the first trial",
    "control_keep": "persistence of attention",
    "caution": "effect of late conflict on priming",
    "base_readiness": "priming without conflict",
    "first_readiness": "priming on the first trial",
    "readiness_keep": "persistence of priming",
    "lingering_cycles": "cycles of input after the response",
}
TASK_CONFLICT = _NETWORK | {
    "proactive_control": "proactive control",
    "conflict_weight": "inhibition of responses by task conflict",
    "task_rivalry": "inhibition between tasks",
    "feature_bias": "bias of the colour and word units",
    "to_task": "weight from features to their task",
    "from_task": "weight from a task to its features",
}
TASK_SWITCHING = _NETWORK | {
    "task_keep": "carry-over of task activation",
    "learning_rate": "learning rate from stimuli to tasks",
    "reading_control": "control input for reading",
    "naming_control": "control input for naming",
    "to_task": "weight from outputs to their task",
    "from_task": "weight from tasks to outputs",
    "agreement": "weight between the two output layers",
}
ATTENTIONAL_BLINK = _NETWORK | {
    "item_input": "input from an item",
    "crosstalk": "input to the other items' units",
    "decision_self": "self-excitation of decision units",
    "detection_self": "self-excitation of detection units",
    "to_detection": "weight from decision to detection",
    "to_coeruleus": "weight to the locus coeruleus",
    "recovery_time": "recovery time of the locus coeruleus",
    "base_gain": "gain without noradrenaline",
    "release_gain": "effect of noradrenaline on gain",
    "threshold": "detection threshold",
    "lag": "lag of the second target",
}
WORD_SUPERIORITY = _NETWORK | {
    "exposure": "cycles until the mask",
    "read_delay": "cycles from the mask to the read-out",
    "read_rate": "averaging rate of the read-out",
    "read_gain": "gain of the read-out",
    "feature_excite": "excitation of letters by features",
    "feature_inhibit": "inhibition of letters by features",
    "letter_excite": "excitation of words by letters",
    "letter_inhibit": "inhibition of words by letters",
    "feedback": "feedback from words to letters",
    "word_rivalry": "inhibition among words",
}
