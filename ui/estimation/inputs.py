"""The widgets for a sample size, a range of θ and the rules to compare."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from core import (
    MLE,
    BayesRule,
    BestUnbiased,
    BinomialModel,
    Constant,
    Distribution,
    ExponentialModel,
    InputError,
    LinearRule,
    LogitSquaredLoss,
    LogSquaredLoss,
    Loss,
    Model,
    NormalModel,
    PoissonModel,
    Rule,
    SquaredLoss,
    TableRule,
)
from core.estimation import closed_form_minimax, limits
from core.probability.limits import OBSERVATIONS
from ui.parts.text import num
from ui.shell import Page

RULES = {
    "mle": "MLE",
    "unbiased": "Best unbiased",
    "bayes": "Bayes",
    "mean": "Posterior mean",
    "minimax": "Minimax",
    "constant": "Constant",
    "linear": "Linear shrinkage",
    "table": "Your table",
}
# Controls whose values are values of θ, and so mean nothing in another model.
THETA_CONTROLS = ("low", "high", "constant", "target")

# The opening range of θ, and a value of θ to open the constant and the target with.
_OPENING: Mapping[type, tuple[float, float, float]] = {
    BinomialModel: (0, 1, 0.5),
    PoissonModel: (0, 10, 2),
    NormalModel: (-3, 5, 0),
    ExponentialModel: (0.1, 5, 1),
}


def sample_size(page: Page, default: int) -> int:
    limit = (1, OBSERVATIONS)
    return int(
        page.slider("n", "Sample size n", default, 1, 1000, log=True, integer=True, limits=limit)
    )


def range_input(page: Page, model: Model[Any], loss: Loss) -> tuple[float, float]:
    low, high, _ = _OPENING[type(model)]
    if isinstance(loss, LogSquaredLoss | LogitSquaredLoss):
        # The scale's own ends are infinitely far from every estimate.
        low, high = max(low, high / 20), min(high, 0.95 * model.family.support[1])
    with page.row():
        low = page.number("low", "Lowest θ", low, step=0.1)
        return low, page.number("high", "Highest θ", high, step=0.1, fields=["bounds"])


def bounds_input(page: Page) -> tuple[float | None, float | None]:
    """What is known of θ. An empty box leaves that side open."""
    options: dict[str, Any] = {"placeholder": "No limit", "step": 0.1}
    low = page.optional_number("low", "θ is at least", **options)
    return low, page.optional_number("high", "θ is at most", fields=["bounds"], **options)


def rules_input(
    page: Page, keys: Sequence[str], model: Model[Any], loss: Loss, prior: Distribution
) -> dict[str, Rule]:
    """The chosen rules by title, with their own controls. One that does not exist is explained."""
    rules = {}
    for key in sorted(keys, key=list(RULES).index):
        rule = _rule(page, key, model, loss, prior)
        if isinstance(rule, str):
            page.place.caption(rule)
        else:
            rules[RULES[key]] = rule
    return rules


def _rule(page: Page, key: str, model: Model[Any], loss: Loss, prior: Distribution) -> Rule | str:
    """The rule, or else why this model has none."""
    middle = _OPENING[type(model)][2]
    if key == "constant":
        return Constant(page.number("constant", "The constant", middle, step=0.1))
    if key == "linear":
        with page.row():
            weight = page.number("weight", "Weight on MLE", 0.8, 0, 100, step=0.05)
            return LinearRule(weight, page.number("target", "Shrink towards", middle, step=0.1))
    if key == "table":
        return _table_rule(page, model)
    if key == "minimax":
        endless = "No minimax rule is drawn: this model has no closed form for one."
        return closed_form_minimax(model, loss) or endless
    if key == "unbiased":
        lacking = isinstance(model, ExponentialModel) and model.n == 1
        return (
            "One waiting time gives no unbiased estimate of a rate." if lacking else BestUnbiased()
        )
    if key == "mle":
        return MLE()
    return BayesRule(prior, loss if key == "bayes" else SquaredLoss())


def _table_rule(page: Page, model: Model[Any]) -> Rule | str:
    if not isinstance(model, BinomialModel):
        return "A rule can be typed as a table for the binomial model only."
    if model.n > limits.TABLE_TRIALS:
        return f"A rule can be typed as a table for up to {num(limits.TABLE_TRIALS)} trials."
    plus_four = BayesRule(model.prior_with(0.5, 4), SquaredLoss())(model, range(model.n + 1))
    text = page.text(
        "table",
        f"Your estimates for 0 to {model.n} successes",
        " ".join(f"{action:.4g}" for action in plus_four),
        height=90,
        fields=["actions"],
        help="Numbers or fractions, in order, between spaces, commas or line breaks.",
    )
    # Between other separators a comma is a decimal mark: 0,25 0,5 0,75.
    entries = text.replace(";", " ").split()
    if len(entries) > 1 and all(re.fullmatch(r"[-+]?\d+(,\d+)?", entry) for entry in entries):
        entries = [entry.replace(",", ".") for entry in entries]
    entries = [part for entry in entries for part in entry.split(",") if part]
    if not entries:
        raise InputError("actions", f"needs {model.n + 1} numbers")
    return TableRule(tuple(_entry(entry, place) for place, entry in enumerate(entries)))


def _entry(text: str, successes: int) -> float:
    top, slash, bottom = text.replace("−", "-").partition("/")
    try:
        value = float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not abs(value) <= 1e15:
        place = f"{successes} success{'es' * (successes != 1)}"
        raise InputError("actions", f"{text[:40]!r}, for {place}, is not a usable number")
    return value
