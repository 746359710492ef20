"""The page on decision tables."""
