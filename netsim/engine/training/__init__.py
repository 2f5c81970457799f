"""Training a layered network by the delta rule or by backpropagation."""
