"""Criteria, and the searches for optimal weights and runs."""
