"""Bias, variance and squared error when the true density is known."""
