"""Predictions, simulated trials, time courses and their summaries."""

QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
