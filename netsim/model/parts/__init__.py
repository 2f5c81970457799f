"""What a model is made of: modules, links, accumulators, responses and conditions."""
