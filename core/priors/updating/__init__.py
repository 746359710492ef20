"""One parameter: from a prior and data to a posterior, and what follows from it."""
