"""Predictions, simulated trials, time courses and their summaries."""

QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)

ERROR_TYPES = "distractor_errors", "other_errors"
SHARE = "distractor_share"  # Of the errors
