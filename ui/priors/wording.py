"""Distributions and models in words."""

from typing import Any, SupportsFloat

from core import Beta, Distribution, Gamma, Improper, Model, Normal
from ui.parts.distribution import distribution_text
from ui.parts.text import near, num, percent

# What one observation is called, and what their total is.
NOUNS = {
    "Binomial": ("trial", "Successes"),
    "Poisson": ("period", "Total count"),
    "Normal": ("measurement", "Sum of the measurements"),
    "Exponential": ("waiting time", "Total waiting time"),
}


def prior_text(model: Model[Any], prior: Distribution | Improper) -> str:
    if not isinstance(prior, Improper):
        return distribution_text(prior)
    limits = {Beta: "Beta({0}, {0})", Gamma: "Gamma({0}, rate 0)", Normal: "flat"}
    return limits.get(model.family, "θ^({0} − 1)").format(num(prior.shape))


def span_text(ends: tuple[float, float]) -> str:
    low, high = (near(end, (ends[1] - ends[0]) / 4) for end in ends)
    return f"{low} to {high}"


def digits_for(value: SupportsFloat, spread: SupportsFloat, least: int = 4) -> int:
    """A table's significant digits, enough to tell apart values that lie `spread` apart."""
    return min(
        15, max(least, len(f"{min(abs(float(value)) / (float(spread) or 1), 1e15):.0f}") + 2)
    )


def chance(probability: float) -> str:
    """A percentage that never claims certainty."""
    if probability > 1 - 1e-6:
        return "over 99.9999%"
    return "under 0.0001%" if probability < 1e-6 else percent(probability)
