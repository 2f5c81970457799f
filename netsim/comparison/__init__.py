"""Setting models beside each other."""
