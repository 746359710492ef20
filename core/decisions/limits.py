"""The largest decision tables that Riskscope accepts."""

STATES = ACTIONS = OUTCOMES = 200
EXPERIMENTS = 50
LOSS = 1e100
MINIMAX_CELLS = 10**6  # states × actions × outcomes
LISTED_RULES = 500
MOVED_NUMBERS = 6_000  # in a sensitivity analysis
