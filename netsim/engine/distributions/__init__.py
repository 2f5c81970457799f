"""Distributions of time: holding, shifting, evaluating and sampling them."""
