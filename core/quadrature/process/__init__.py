"""Gaussian-process priors on a curve, and the solvers that condition them on measurements."""
