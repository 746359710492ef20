"""The widgets for a proper conjugate prior."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import (
    BinomialModel,
    Distribution,
    ExponentialModel,
    InputError,
    Model,
    NormalModel,
    Pareto,
    PoissonModel,
    UniformModel,
    VarianceModel,
)
from ui.parts.distribution import parameters_of
from ui.shell import Page

FORMS = {"mean": "Mean and strength", "parameters": "Parameters"}
SMALLEST, LARGEST = 1e-15, 1e15

# The opening mean and strength, and the track of the mean's slider.
_OPENING: Mapping[type, tuple[float, float, tuple[float, float]]] = {
    BinomialModel: (0.4, 5, (0.01, 0.99)),
    PoissonModel: (2, 1, (0.1, 40)),
    NormalModel: (1, 16, (-5, 7)),
    ExponentialModel: (1.5, 3, (0.1, 20)),
    UniformModel: (2, 4, (0.1, 20)),
    VarianceModel: (2, 6, (0.1, 20)),
}


def prior_by_mean(
    page: Page,
    model: Model[Any],
    *,
    live: bool = True,
    track: tuple[float, float] | None = None,
    opening: tuple[float, float] | None = None,
    second: bool = False,
) -> Distribution:
    """Sliders for the mean, which runs along `track`, and for the worth in observations."""
    mean, strength, usual = _OPENING[type(model)]
    mean, strength = opening or (mean, strength)
    low, high = model.support
    name, title = ("prior_2", "Second prior") if second else ("prior", "Prior")
    mean = page.slider(
        f"{name}_mean",
        f"{title} mean",
        mean,
        *(track or usual),
        log=low == 0 and (high > 1 or track is not None),
        limits=(-LARGEST if low < 0 else SMALLEST, 1 - 1e-12 if high == 1 else LARGEST),
        live=live,
    )
    unit = "trials" if high == 1 else "observations"
    strength = page.slider(
        f"{name}_strength",
        f"{title} strength ({unit})",
        strength,
        1.5 if model.family is Pareto else 0.5,
        500,
        log=True,
        limits=(1e-6, LARGEST),
        live=live,
        help=f"How many earlier {unit} the prior is worth",
    )
    try:
        return model.prior_with(mean, strength)
    except InputError as error:
        if error.field == "strength":
            raise InputError(f"{name}_strength", error.cause) from None
        raise InputError(
            f"{name}_mean", f"gives a prior whose {error.field} {error.cause}"
        ) from None


def prior_by_parameters(page: Page, model: Model[Any]) -> Distribution:
    opening = model.prior_with(*_OPENING[type(model)][:2])

    def entry(name: str, default: float) -> float:
        if name == "mean":
            return page.number("prior_mean", "Prior mean", default, step=0.5)
        label = f"Prior {name}"
        return page.number(f"prior_{name}", label, default, SMALLEST, positive=True, step=0.5)

    with page.row():
        return model.family(*(entry(*pair) for pair in parameters_of(opening).items()))


@dataclass(frozen=True)
class Form:
    """A way to enter a prior: its controls, and the entries that make them give a certain prior."""

    read: Callable[[Page], Distribution]
    entries: Callable[[Distribution], Mapping[str, float]]


def conjugate_forms(model: Model[Any], **sliders: Any) -> dict[str, Form]:
    """The forms in FORMS. `sliders` are options of `prior_by_mean`."""
    return {
        "mean": Form(
            lambda page: prior_by_mean(page, model, **sliders),
            lambda prior: {
                "prior_mean": float(prior.mean),
                "prior_strength": float(model.prior_worth(prior)),
            },
        ),
        "parameters": Form(
            lambda page: prior_by_parameters(page, model),
            lambda prior: {f"prior_{name}": value for name, value in parameters_of(prior).items()},
        ),
    }


def convert_prior(page: Page, forms: Mapping[str, Form]) -> None:
    """When the visitor leaves one of `forms`, the others take on the prior that it held."""
    left = forms.get(page.previous("prior_form") or "")
    prior = _held(page, left) if left else None
    if prior is None or not np.isfinite(prior.mean):
        return
    for form in forms.values():
        # A form that already holds this prior keeps the numbers that were typed in it.
        held = _held(page, form)
        if held is None or not _alike(held, prior):
            page.enter({name: f"{value:.10g}" for name, value in form.entries(prior).items()})


def _held(page: Page, form: Form) -> Distribution | None:
    trial = page.offscreen()
    with trial.attempt():
        prior = form.read(trial)
        trial.check()
        return prior
    return None


def _alike(first: Distribution, second: Distribution) -> bool:
    if not np.isfinite(first.sd + second.sd):
        return first == second
    gaps = np.abs([float(first.mean - second.mean), float(first.sd - second.sd)])
    return bool(gaps.max() <= 1e-4 * second.sd)
