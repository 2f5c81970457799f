"""Fitting a model to trials."""
