"""Declaring a model: expressions, rules, wiring, accumulators and responses."""
