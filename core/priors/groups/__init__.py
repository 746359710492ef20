"""Many groups that share a prior: hierarchical Bayes, empirical Bayes and James-Stein."""
