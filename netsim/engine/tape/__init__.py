"""Formulas as a list of instructions, and the loop that runs it."""
