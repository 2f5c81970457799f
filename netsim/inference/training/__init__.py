"""Training a layered network on patterns."""
