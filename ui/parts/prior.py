"""The widgets for a proper conjugate prior."""

from collections.abc import Mapping
from typing import Any

from core import (
    Beta,
    BinomialModel,
    Distribution,
    ExponentialModel,
    Gamma,
    InputError,
    Model,
    Normal,
    NormalModel,
    PoissonModel,
)
from ui.shell import Page

FORMS = {"mean": "Mean and strength", "parameters": "Parameters"}
PRIOR_CONTROLS = (
    "prior_mean",
    "prior_strength",
    "prior_a",
    "prior_b",
    "prior_shape",
    "prior_rate",
    "prior_sd",
)
SMALLEST, LARGEST = 1e-15, 1e15

# The opening mean and strength, and the track of the mean's slider.
_OPENING: Mapping[type, tuple[float, float, tuple[float, float]]] = {
    BinomialModel: (0.4, 5, (0.01, 0.99)),
    PoissonModel: (2, 1, (0.1, 40)),
    NormalModel: (1, 16, (-5, 7)),
    ExponentialModel: (1.5, 3, (0.1, 20)),
}


def prior_by_mean(
    page: Page,
    model: Model[Any],
    *,
    live: bool = True,
    track: tuple[float, float] | None = None,
    opening: tuple[float, float] | None = None,
) -> Distribution:
    """Sliders for the mean, which runs along `track`, and for the worth in observations."""
    mean, strength, usual = _OPENING[type(model)]
    mean, strength = opening or (mean, strength)
    low, high = model.family.support
    mean = page.slider(
        "prior_mean",
        "Prior mean",
        mean,
        *(track or usual),
        log=model.family is Gamma or (model.family is Beta and track is not None),
        limits=(-LARGEST if low < 0 else SMALLEST, 1 - 1e-12 if high == 1 else LARGEST),
        live=live,
    )
    unit = "trials" if model.family is Beta else "observations"
    strength = page.slider(
        "prior_strength",
        f"Prior strength ({unit})",
        strength,
        0.5,
        500,
        log=True,
        limits=(1e-6, LARGEST),
        live=live,
        help=f"How many earlier {unit} the prior is worth",
    )
    try:
        return model.prior_with(mean, strength)
    except InputError as error:
        raise InputError("prior_mean", f"gives a prior whose {error.field} {error.cause}") from None


def prior_by_parameters(page: Page, model: Model[Any]) -> Distribution:
    opening = model.prior_with(*_OPENING[type(model)][:2])

    def positive(name: str, label: str) -> float:
        default = getattr(opening, name)
        return page.number(f"prior_{name}", label, default, SMALLEST, positive=True, step=0.5)

    with page.row():
        if model.family is Beta:
            return Beta(positive("a", "Prior a"), positive("b", "Prior b"))
        if model.family is Gamma:
            return Gamma(positive("shape", "Prior shape"), positive("rate", "Prior rate"))
        mean = page.number("prior_mean", "Prior mean", opening.mean, step=0.5)
        return Normal(mean, positive("sd", "Prior sd"))
