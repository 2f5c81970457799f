"""Published models, each written as a user would write it."""
