"""The largest problems that risk and minimax accept."""

OBSERVATIONS = 10**12
# Rounding blurs a count beyond this by more than a millionth of its sd.
EXPECTED_COUNT = 1e18
TABLE_TRIALS = 1_000
DIMENSIONS = 10**9
