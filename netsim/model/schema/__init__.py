"""Models and fits as JSON files. `entries` states the format, apart from our own classes."""
