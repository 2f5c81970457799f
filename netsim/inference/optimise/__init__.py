"""Finding the best parameters."""
