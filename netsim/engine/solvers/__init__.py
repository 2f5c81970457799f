"""Ways to find the distribution of responses and their times."""
