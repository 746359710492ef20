"""The widgets for one of the conjugate models."""

from collections.abc import Sequence
from typing import Any

from core import Model, NormalModel
from core.probability import MODELS
from ui.shell import Page

TITLES = {
    "binomial": "Binomial: successes in trials",
    "poisson": "Poisson: counts",
    "normal": "Normal: measurements",
    "exponential": "Exponential: waiting times",
    "uniform": "Uniform(0, θ): an upper limit",
    "variance": "Normal: the variance",
}
# The models whose statistic is the sum of the observations.
ADDITIVE = tuple(name for name, model in MODELS.items() if model.additive)


def model_name(page: Page, names: Sequence[str] = ADDITIVE, owns: Sequence[str] = ()) -> str:
    """A key of MODELS. Each model keeps its own prior, and its own entries for `owns`."""
    options = {name: TITLES[name] for name in names}
    return page.choice("model", "Model", options, owns=["prior_*", "mix_*", *owns])


def model_input(page: Page, name: str, n: int, sd: float = 2) -> Model[Any]:
    """The model `name` for n observations, with a control for the normal's sd."""
    if name == "normal":
        label = "Known sd of one measurement"
        return NormalModel(n, page.number("sd", label, sd, 1e-15, positive=True, step=0.1))
    return MODELS[name](n)
