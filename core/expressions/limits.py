"""The largest formulas that are read. Each step is one pass over an array of floats."""

CHARACTERS = 1_000
NESTING = 25
STEPS = 200
