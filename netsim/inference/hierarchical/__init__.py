"""Hierarchical Bayesian fits: every person at once, as draws from one population."""
