"""How fast and how accurate netsim is. Run `python -m benchmarks` in the checkout."""
