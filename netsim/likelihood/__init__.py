"""Trials and parameter sets in, log densities out."""
