"""Formulas over parameters, time and a model's state."""
