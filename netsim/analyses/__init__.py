"""Analyses that are built on fits."""
