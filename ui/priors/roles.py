"""The columns that the tables of Shrinkage, Groups and Arms hold, and their usual names."""

from dataclasses import replace

from core.tables import GROUP_NAMES, Role, add_failures
from core.types import Floats
from ui.parts.tables.questions import settled
from ui.parts.tables.rows import Rows
from ui.parts.tables.source import Data

_GOOD_ENDS = (
    "success", "conversion", "converted", "convert", "click", "clicked", "purchase", "purchased",
    "bought", "sign up", "signed up", "win", "won", "hit", "passed", "retained", "responded",
    "event",
)  # fmt: skip
_MISHAPS = ("cases", "defect", "fault", "death", "infection", "accident", "incident", "claim")
_PEOPLE = ("patients", "subjects", "participants", "users", "visitors")

SUCCESSES = Role(
    "successes", "Successes", "count",
    [*_GOOD_ENDS, *_MISHAPS, "orders", "sales", "sold", "transactions", "key events", "responders",
     "yes", "positive", "x", "k"],
    at_most="trials",
)  # fmt: skip
TRIALS = Role(
    "trials", "Trials", "count",
    [*_PEOPLE, "trials", "n", "total", "size", "sample size", "attempts", "visits", "sessions",
     "impressions", "views", "sent", "at bats", "tested", "population"],
)  # fmt: skip
_FAILURES = Role(
    "failures", "Failures", "count",
    ["failure", "fail", "failed", "losses", "lost", "miss", "no", "negative", "not*", "non*"],
)  # fmt: skip
COUNTS = Role(
    "counts", "Counts", "count",
    [*_MISHAPS, "count", "event", "failure", "errors", "complaints", "calls", "observed"],
)  # fmt: skip
EXPOSURE = Role(
    "exposure", "Exposure", "size",
    ["exposure*", "population*", "pop", "person years*", "patient years*", "person time*",
     "at risk*", "follow up*", "time", "duration", "periods", "hours", "days", "weeks", "months",
     "years", "miles", "km", "area", "expected", "n"],
)  # fmt: skip
ESTIMATES = Role(
    "estimates", "Estimates", "measurement",
    ["estimate*", "est", "effect", "effect size", "mean*", "average*", "avg*", "m", "y", "yi",
     "coef", "coefficient", "beta", "difference", "smd"],
)  # fmt: skip
SIZES = Role("n", "Sample sizes", "count", [*_PEOPLE, "n", "count", "size", "sample size", "nobs"])
TOTAL_TIME = Role(
    "totals", "Total time", "size",
    ["time*", "duration", "lifetime", "exposure", "follow up*", "hours", "days", "months", "years"],
)  # fmt: skip
NAMES = Role(
    "name", "Names", "label",
    [*GROUP_NAMES, "study", "site", "shop", "store", "school", "hospital", "county", "player"],
    "expected",
)  # fmt: skip

_VALUE = ("value", "y", "result", "outcome", "response")
# One row an observation, by the model.
OBSERVATIONS = {
    "binomial": Role("values", "Outcomes", "outcome", [*_VALUE, *_GOOD_ENDS]),
    "poisson": Role("values", "Counts", "count", [*_VALUE, *COUNTS.names]),
    "normal": Role("values", "Measurements", "measurement", [*_VALUE, "measurement", "score"]),
    "exponential": Role(
        "values", "Times", "size", [*_VALUE, *TOTAL_TIME.names, "wait*"], dates=True
    ),
}


def trials_or_failures(data: Data, successes: Role, trials: Role) -> list[Role]:
    """The two roles of a rate. A table may count the failures beside the successes."""
    named = data.named([successes, trials, _FAILURES])
    if not {successes.key, _FAILURES.key} <= named:
        return [successes, trials]
    answers = {"trials": "Trials", "failures": "Failures"}
    usual = "trials" if trials.key in named or data.is_chosen(trials) else "failures"
    name, label = f"{data.name}.cells.beside", "Beside the successes are"
    if settled(data.page, data.reading, name, label, "", answers, usual) == "trials":
        return [successes, trials]
    return [replace(successes, at_most=None), replace(_FAILURES, fields=[trials.key])]


def column_of(data: Data, rows: Rows, key: str, successes: str) -> Floats:
    """A role's numbers. Trials are worked out if the table has failures in their place."""
    if key in rows.numbers:
        return rows[key]
    return data.page.run(key, add_failures, rows[successes], rows[_FAILURES.key])
