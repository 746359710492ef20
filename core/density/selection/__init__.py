"""Choosing the bandwidth from the data."""
