"""What is built on hierarchical fits: comparison, Bayes factors and predictive checks."""
