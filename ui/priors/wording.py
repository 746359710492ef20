"""Distributions and models in words."""

from typing import Any

from core import Beta, Distribution, Gamma, Improper, Mixture, Model, Normal
from ui.parts.text import near, num, percent

# What one observation is called, and what their total is.
NOUNS = {
    "Binomial": ("trial", "Successes"),
    "Poisson": ("period", "Total count"),
    "Normal": ("measurement", "Sum of the measurements"),
    "Exponential": ("waiting time", "Total waiting time"),
}


def law_text(law: Distribution) -> str:
    if isinstance(law, Mixture):
        return " + ".join(f"{num(weight, 3)} × {law_text(part)}" for weight, part in law.parts)
    if isinstance(law, Beta):
        return f"Beta({_parameter(law.a)}, {_parameter(law.b)})"
    if isinstance(law, Gamma):
        return f"Gamma({_parameter(law.shape)}, rate {_parameter(law.rate)})"
    return f"N({near(law.mean, law.sd)}, sd {num(law.sd)})"


def prior_text(model: Model[Any], prior: Distribution | Improper) -> str:
    if not isinstance(prior, Improper):
        return law_text(prior)
    if model.family is Normal:
        return "flat"
    shape = num(prior.shape)
    return f"Beta({shape}, {shape})" if model.family is Beta else f"Gamma({shape}, rate 0)"


def span_text(ends: tuple[float, float]) -> str:
    low, high = (near(end, (ends[1] - ends[0]) / 4) for end in ends)
    return f"{low} to {high}"


def digits_for(value: float, spread: float, least: int = 4) -> int:
    """A table's significant digits, enough to tell apart values that lie `spread` apart."""
    return min(15, max(least, len(f"{min(abs(value) / (spread or 1), 1e15):.0f}") + 2))


def chance(probability: float) -> str:
    """A percentage that never claims certainty."""
    if probability > 1 - 1e-6:
        return "over 99.9999%"
    return "under 0.0001%" if probability < 1e-6 else percent(probability)


def _parameter(value: float) -> str:
    """Without thousands commas, which would read as more parameters."""
    return num(value, 5).replace(",", "")
