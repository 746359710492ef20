"""The pages on the design of experiments."""
