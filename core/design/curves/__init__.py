"""Designs for a curve in one factor."""
