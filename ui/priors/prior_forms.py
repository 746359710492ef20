"""Every way to give a prior: by mean, parameters or quantiles, as a preset, and with a doubt."""

from typing import Any

from core import Beta, Distribution, Improper, Model, prior_from_quantiles, robust_prior
from core.priors import preset_prior
from ui.parts.prior import FORMS, LARGEST, SMALLEST, Form, conjugate_forms, convert_prior
from ui.shell import Page

Prior = Distribution | Improper

ALL_FORMS = FORMS | {
    "quantiles": "Two quantiles",
    "flat": "Flat",
    "jeffreys": "Jeffreys",
    "haldane": "Haldane (worth nothing)",
}
_RANGES = {"Binomial": (0.1, 0.4), "Poisson": (0.5, 5), "Normal": (0, 2), "Exponential": (0.5, 3)}


def any_prior(page: Page, model: Model[Any], form: str = "mean", **sliders: Any) -> Prior:
    """`form` is the default one, and `sliders` are options of `prior_by_mean`."""
    form = page.choice("prior_form", "Prior", ALL_FORMS, form, fields=["prior"])
    forms = conjugate_forms(model, **sliders)
    forms["quantiles"] = Form(lambda page: _by_quantiles(page, model), _quantile_entries)
    convert_prior(page, forms)
    if form in forms:
        return forms[form].read(page)
    return page.run("prior", preset_prior, model, form)


def _quantile_entries(prior: Distribution) -> dict[str, float]:
    low, high = float(prior.quantile(0.05)), float(prior.quantile(0.95))
    return {"prior_low": low, "prior_high": high, "prior_sure": 90}


def _by_quantiles(page: Page, model: Model[Any]) -> Distribution:
    first, second = _RANGES[model.title]
    with page.row():
        low = page.number("prior_low", "θ is between", first, step=0.05, fields=["low"])
        high = page.number("prior_high", "and", second, step=0.05, fields=["high"])
    sure = page.slider("prior_sure", "How sure of that range (%)", 90, 50, 99, limits=(1, 99.9999))
    return page.run("prior", prior_from_quantiles, model.family, low, high, sure / 100, show=[""])


def with_doubt(page: Page, model: Model[Any], prior: Prior) -> Prior:
    """Controls for a vaguer component, which takes over if the data contradict the prior."""
    if isinstance(prior, Improper):
        return prior
    weight = page.slider(
        "mix_weight",
        "Chance that the prior is wrong",
        0,
        0,
        1,
        help="The weight of a second, vaguer component: a robust mixture",
    )
    if not weight:
        return prior
    bounded = model.family is Beta
    usual = (0.5, 2.0) if bounded else (prior.mean, min(1.0, model.prior_worth(prior) / 10))
    least = max(model.family.support[0] + SMALLEST, -LARGEST)
    with page.row():
        mean = page.optional_number(
            "mix_mean",
            "If so, its mean",
            low=least,
            high=1 - 1e-12 if bounded else LARGEST,
            step=0.05,
            placeholder=f"{usual[0]:.4g}",
        )
        strength = page.optional_number(
            "mix_strength", "and strength", low=1e-6, placeholder=f"{usual[1]:.4g}"
        )
    vague = model.prior_with(usual[0] if mean is None else mean, strength or usual[1])
    return page.run("mixture", robust_prior, prior, vague, weight)
