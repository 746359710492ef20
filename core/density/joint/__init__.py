"""The joint density of two variables. Start at estimate.py."""
