"""Compiling kernels, and arithmetic on eight numbers at once."""
