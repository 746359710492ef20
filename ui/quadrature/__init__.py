"""The pages on the area under a curve."""
