"""The largest problems that risk and minimax accept."""

TABLE_TRIALS = 1_000
DIMENSIONS = 10**9
