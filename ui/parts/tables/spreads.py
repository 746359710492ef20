"""A table's spreads, given as an sd, a standard error, a variance or an interval."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.tables import Role, half_widths, spread_as_sd, spread_as_se
from core.types import Floats
from ui.parts.tables.questions import settled
from ui.parts.tables.rows import Rows
from ui.parts.tables.source import Data

_SD = Role(
    "sd", "Standard deviations", "spread",
    ["sd*", "s d", "s", "std", "stdev*", "stddev*", "std dev*", "st dev*", "std deviation*",
     "standard deviation*", "standardabweichung"],
)  # fmt: skip
_SE = Role(
    "standard_errors", "Standard errors", "spread",
    ["se*", "s e", "sem*", "sei", "stderr*", "std err*", "std error*", "std error mean",
     "standard error*", "standard error of the mean", "se mean", "standardfehler"],
)  # fmt: skip
_VARIANCE = Role("variance", "Variances", "spread", ["variance*", "var", "s2"])
_SAMPLING = Role("sampling_variance", "Variances", "spread", ["vi", "v", "sampling variance"])
_MARGIN = Role("margin", "Margins of error", "spread", ["margin of error*", "moe", "half width*"])
_LOWER = Role(
    "lower", "Lower ends", "measurement",
    ["lower", "lower bound*", "lower limit*", "lower ci*", "lower 95*", "lower 90*", "lower 99*",
     "ci lower*", "ci low*", "ci lb", "conf low", "lcl", "lci", "lwr"],
    at_most="upper",
)  # fmt: skip
_UPPER = Role(
    "upper", "Upper ends", "measurement",
    ["upper", "upper bound*", "upper limit*", "upper ci*", "upper 95*", "upper 90*", "upper 99*",
     "ci upper*", "ci high*", "ci ub", "conf high", "ucl", "uci", "upr"],
)  # fmt: skip
# Each form's label and roles. Where a table names several, the first is the most direct.
_FORMS: dict[str, tuple[str, list[Role]]] = {
    "sd": ("Standard deviation", [_SD]),
    "se": ("Standard error", [_SE]),
    "sampling variance": ("Variance of the estimate", [_SAMPLING]),
    "variance": ("Variance of one observation", [_VARIANCE]),
    "interval": ("Confidence interval, in two columns", [_LOWER, _UPPER]),
    "margin": ("Margin of error (±)", [_MARGIN]),
}
SPREAD_ROLES = [role for _, roles in _FORMS.values() for role in roles]


@dataclass(frozen=True)
class Spread:
    """The form that a table's spreads take. `roles` join the page's own."""

    data: Data
    form: str
    roles: list[Role]

    def standard_errors(self, rows: Rows, estimates: Floats) -> Floats:
        if self.form == "se":
            return rows[_SE.key]
        spread, form, level = self._as_one_column(rows, estimates)
        page = self.data.page
        return page.run("standard_errors", spread_as_se, spread, form, rows.get("n"), **level)

    def sds(self, rows: Rows, means: Floats) -> Floats:
        if self.form == "sd":
            return rows[_SD.key]
        spread, form, level = self._as_one_column(rows, means)
        return self.data.page.run("sd", spread_as_sd, spread, form, rows["n"], **level)

    def _as_one_column(self, rows: Rows, centres: Floats) -> tuple[Floats, str, dict[str, Any]]:
        page, key = self.data.page, self.roles[0].key
        if self.form not in ("interval", "margin"):
            return rows[key], self.form, {}
        headed = re.search(r"(?<![\d.])(80|90|99)(?![\d.])", rows.headings[key] or "")
        usual = float(headed[1]) if headed else 95
        level = page.number(
            f"{self.data.name}.cells.level", "Confidence level (%)", usual, 1, 99.99
        )
        margins = rows[key]
        if self.form == "interval":
            margins = page.run("margins", half_widths, centres, rows["lower"], rows["upper"])
        return margins, "margin", {"level": level / 100}


def spread_input(data: Data, others: Sequence[Role], sizes: Role, wanted: str) -> Spread:
    """The form that the headings name, or else the visitor's answer.

    `others` are the page's other roles. `wanted` is "sd", and then `sizes` is one of them, or "se",
    and then `sizes` is added if the form needs it. Its key is "n".
    """
    page, name = data.page, f"{data.name}.spread"
    named = data.named([*others, *SPREAD_ROLES, *([] if sizes in others else [sizes])])
    forms = {wanted: _FORMS[wanted]} | _FORMS
    if wanted == "se":
        # A variance beside an estimate is the estimate's, unless sample sizes suggest otherwise.
        either = replace(_SAMPLING, names=[*_SAMPLING.names, *_VARIANCE.names])
        forms["sampling variance"] = forms["sampling variance"][0], [either]
        if _VARIANCE.key in named:
            named = named - {_VARIANCE.key} | (set() if sizes.key in named else {either.key})
    headed = [form for form, (_, roles) in forms.items() if {r.key for r in roles} <= named]

    page.context(f"{name} headings", repr(data.reading.names), [name])
    picked = [form for form, (_, roles) in forms.items() if data.is_chosen(roles[0])]
    if picked and page.entered(name) is None:
        page.enter({name: picked[0]})
    answers = {form: label for form, (label, _) in forms.items()}
    question = "How does the table give each row's spread?"
    form = settled(page, data.reading, name, "Spread", question, answers, next(iter(headed), None))
    roles = [replace(role, fields=[_FORMS[wanted][1][0].key]) for role in forms[form][1]]
    if wanted == "se" and form in ("sd", "variance"):
        roles.append(sizes)
    return Spread(data, form, roles)
