"""Stepping trials through time."""
