"""How many people and trials a study needs."""
