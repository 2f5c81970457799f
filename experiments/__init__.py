"""Published simulations, each beside its paper's numbers."""
