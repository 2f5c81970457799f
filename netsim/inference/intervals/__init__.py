"""How uncertain the estimates are."""
