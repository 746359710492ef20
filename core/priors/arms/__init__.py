"""A/B tests: each arm's posterior, the comparison, the verdict and the planning."""
