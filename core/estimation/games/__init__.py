"""Minimax as a game: nature picks θ from a range, and the statistician picks a rule.

Each solver returns a `Certificate`: a rule, a prior, and the bounds that they put on the value.
"""
