"""The pages on kernel density estimates."""
