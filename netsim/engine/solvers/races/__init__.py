"""Races of independent runners.

A response's density is its runner's density times the chance that no other runner has finished.
So each runner is solved alone, at knots that all of them share. `kinds` tells from a runner's
formulas whether it has one of the `closed_forms`, or needs the integral equation in `volterra`.
"""
