"""Predictions, simulated trials, time courses and their summaries."""
