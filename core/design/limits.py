"""The largest design problems that Riskscope accepts."""

FACTORS = 20
LEVELS = 100
TERMS = 200
RUNS = 500  # for a run sheet; `optimal_design` takes up to COUNTED_RUNS
COUNTED_RUNS = 10**9
BLOCKS = 50
CONSTRAINTS = 50
VARIANCE_RATIO = 1e6  # of a split plot
DEGREE = 10
DOSES = 1000  # available ones
CURVES = 12  # that a robust design plans for
GUESSES = 200  # those curves, times the guesses that stand for their range and prior
TABLE_ROWS = 100_000  # of a candidate list, the runs made, or a design to score
CANDIDATE_CELLS = 20_000_000  # candidates × terms
SIMULATIONS = 1_000_000
