"""Numerical minimax: nature picks θ from a range, and the statistician picks a rule.

Each solver returns a `Play`: a rule, a prior, and the bounds on the game's value that they give.
"""
