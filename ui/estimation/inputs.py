"""The widgets for a sample size, a range of θ and the rules to compare."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from core import (
    LOSSES,
    MLE,
    BayesRule,
    BestMultiple,
    BestUnbiased,
    Beta,
    Constant,
    Distribution,
    InputError,
    LinearRule,
    Loss,
    Model,
    Rule,
    SquaredLoss,
    TableRule,
)
from core.estimation import closed_form_minimax, limits
from core.probability.limits import OBSERVATIONS
from ui.estimation.models import described
from ui.estimation.names import RULES
from ui.estimation.typed import TYPED_CONTROLS, typed_loss
from ui.parts.loss import loss_with_parameter
from ui.parts.prior import prior_by_mean
from ui.parts.text import num
from ui.shell import Page

# Controls whose values are values of θ or rules for it, and so mean nothing in another model.
THETA_CONTROLS = ("low", "high", "constant", "target", "at", *TYPED_CONTROLS)


def sample_size(page: Page, default: int, model: str) -> int:
    # One measurement has no spread about its mean.
    least = 2 if model == "variance" else 1
    limit = (1, OBSERVATIONS)
    return int(
        page.slider(
            "n", "Sample size n", default, least, 1000, log=True, integer=True, limits=limit
        )
    )


def loss_input(page: Page, *, typed: bool = False, for_minimax: bool = False) -> Loss:
    """A built-in loss or, if `typed`, also one of the visitor's own."""
    options = {
        name: loss.title for name, loss in LOSSES.items() if loss.has_minimax or not for_minimax
    }
    name = page.choice("loss", "Loss", options | ({"formula": "Your own formula"} if typed else {}))
    return typed_loss(page) if name == "formula" else loss_with_parameter(page, name)


def range_input(page: Page, model: Model[Any], loss: Loss) -> tuple[float, float]:
    low, high = described(model).range
    if (loss.rescaled or loss.growth is None) and low >= 0:
        # On a log or relative scale, the ends are infinitely far from every estimate.
        low, high = max(low, high / 20), min(high, 0.95 * model.support[1])
    with page.row():
        low = page.number("low", "Lower θ", low, step=0.1)
        return low, page.number("high", "Upper θ", high, step=0.1, fields=["bounds"])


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
            page.hint(rule)
        else:
            rules[RULES[key]] = rule
    return rules


def _rule(page: Page, key: str, model: Model[Any], loss: Loss, prior: Distribution) -> Rule | str:
    """The rule, or else why this model has none."""
    middle = described(model).middle
    if key == "constant":
        return Constant(page.number("constant", "The constant", middle, step=0.1))
    if key == "linear":
        with page.row():
            weight = page.number("weight", "Weight on MLE", 0.8, 0, 100, step=0.05)
            return LinearRule(weight, page.number("target", "Shrink towards", middle, step=0.1))
    if key == "table":
        return _table_rule(page, model)
    if key == "minimax":
        endless = "No minimax rule is drawn: there is no closed form for one here."
        return closed_form_minimax(model, loss) or endless
    if key in ("unbiased", "multiple"):
        rule = BestUnbiased() if key == "unbiased" else BestMultiple()
        try:
            rule.check(model)
        except InputError as error:
            return f"{RULES[key]} is not drawn: {'n ' if error.field == 'n' else ''}{error.cause}."
        return rule
    if key == "second":
        # It opens on the other side of the range from the first prior's usual mean.
        opening = (float(np.dot(described(model).range, [0.25, 0.75])), 10)
        with page.within(page.place):
            return BayesRule(prior_by_mean(page, model, opening=opening, second=True), loss)
    if key == "mle":
        return MLE()
    return BayesRule(prior, loss if key == "bayes" else SquaredLoss())


def _table_rule(page: Page, model: Model[Any]) -> Rule | str:
    if model.family is not Beta:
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
        place = "1 success" if successes == 1 else f"{successes} successes"
        raise InputError("actions", f"{text[:40]!r}, for {place}, is not a usable number")
    return value
