"""Choosing, updating and testing priors."""

from .shrinkage import Shrinkage, shrink

__all__ = ["Shrinkage", "shrink"]
