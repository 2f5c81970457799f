"""Reading trial data as people save it."""
