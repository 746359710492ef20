"""Figures for the shrinkage page."""

import numpy as np

from core import Shrinkage
from ui import theme
from ui.figures.figure import Figure


def update(result: Shrinkage) -> Figure:
    figure = Figure("Prior and posterior", f"θ, the {result.model.parameter}", "Density")
    theta = np.linspace(0.001, 0.999, 400)
    figure.line(theta, result.prior.pdf(theta), "Prior", theme.PRIOR, dash="dash")
    figure.line(theta, result.posterior.pdf(theta), "Posterior", theme.POSTERIOR, fill=True)
    figure.vline(result.posterior.mean, "estimate", theme.POSTERIOR)
    return figure
