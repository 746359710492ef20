"""The pages on risk curves, minimax rules and Stein's effect."""
