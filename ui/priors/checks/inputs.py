"""The widgets that test a prior: a conclusion to defend, and the price of more data."""

from dataclasses import replace
from typing import Any

from core import (
    LOSSES,
    Distribution,
    LinexLoss,
    Loss,
    Mixture,
    Model,
    QuantileLoss,
    ZeroOneLoss,
)
from core.priors import least_risk
from ui.shell import Page

_CONCLUSIONS = {"estimate": "The estimate", "probability": "P(θ > threshold)"}
_STARTS = {"prior": "The prior", "posterior": "The posterior"}


def suited_losses(model: Model[Any]) -> list[str]:
    """The keys of LOSSES whose scale exists for the model's parameter."""
    return [key for key, loss in LOSSES.items() if loss.suits(model.support)]


def conclusion_input(page: Page, law: Distribution) -> tuple[float, float | None]:
    """A threshold for θ, and the probability needed above it; None to compare the estimate.

    Unless given, the threshold is a round value a little below the middle of `law`.
    """
    low = float(law.quantile(0.2))
    digits = next((d for d in range(1, 15) if abs(_rounded(low, d) - low) < law.sd / 4), 15)
    usual = min(max(_rounded(low, digits), law.support[0] + 1e-15), law.support[1] - 1e-12)
    with page.row():
        about = page.choice("map", "Conclude from", _CONCLUSIONS)
        threshold = page.optional_number(
            "threshold", "Threshold for θ", step=0.05, placeholder=f"{usual:.15g}"
        )
        level = None
        if about == "probability":
            level = page.number("level", "Probability needed", 0.9, 1e-6, 1 - 1e-6, step=0.05)
    return usual if threshold is None else threshold, level


def plan_input(
    page: Page, model: Model[Any], prior: Distribution | None, after: Distribution
) -> tuple[Distribution, Loss | None, float]:
    """The belief to start from, the loss (None for the log score) and an observation's cost."""
    with page.row():
        from_prior = (
            prior is not None and page.choice("plan_from", "Start from", _STARTS) == "prior"
        )
        belief = prior if prior and from_prior else after
        keys = ["squared"] if isinstance(belief, Mixture) else suited_losses(model)
        titles = {key: LOSSES[key].title for key in keys} | {"information": "Log score"}
        key = page.choice("plan_loss", "Loss", titles, owns=["cost"], fields=["loss"])
        loss = None if key == "information" else _plan_loss(page, key, belief)
        page.check()
        at_stake = least_risk(replace(model, n=0), belief, loss) if loss else 1.0
        usual = _rounded(min(max(at_stake, 1e-200), 1e200) / 400, 1)
        label = "Cost of one, in units of loss"
        cost = page.optional_number("cost", label, low=1e-250, step=usual, placeholder=f"{usual:g}")
    return belief, loss, cost or usual


def _plan_loss(page: Page, key: str, belief: Distribution) -> Loss:
    """Its parameter has a name of its own, since the table of actions can be open too."""
    if key == "zero_one":
        usual = _rounded(float(belief.sd) / 2, 1)
        given = page.optional_number(
            "plan_epsilon", "ε", low=1e-15, step=usual, placeholder=f"{usual:g}"
        )
        return ZeroOneLoss(given or usual)
    if key == "linex":
        return LinexLoss(page.number("plan_c", "c", 1, -500, 500, step=0.5, fields=["c"]))
    if key == "quantile":
        return QuantileLoss(page.number("plan_q", "q", 0.75, 0, 1, step=0.05, fields=["q"]))
    return LOSSES[key]()


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
