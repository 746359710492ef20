"""Controls that the design pages share: the criterion, the prior, and a study's description."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core import DESIGN_CRITERIA, CategoricalFactor, Study
from core.design import DESIGN_MODELS, limits
from core.design.study.notation import read_factors, read_matrix
from core.errors import InputError
from ui.parts.tables.source import SOURCES, Data, data_from
from ui.shell import Page

CRITERIA = {key: f"{key}: {entry.aim}" for key, entry in DESIGN_CRITERIA.items()}
PRIORS = {"none": "None", "sd": "An sd for each term", "covariance": "A full covariance"}
CODED = "Coefficients refer to factors coded from −1 at the low end to 1 at the high end."
FACTORS_HELP = (
    "One a line. A range, `heat: 150 to 200`; fixed levels, `time: 10, 20, 40`; or categories, "
    '`catalyst: A, B, C`. Quote numbers to make them categories: `line: "1", "2", "3"`.'
)
TERMS_HELP = "For example `a, b, a*b, a^2`. The intercept is included unless you add `-1`."
# What one page passes to the next in a link.
DESCRIPTION = (
    "factors", "model", "terms", "constraints", "levels", "repeats", "prior", "prior_sd",
    "prior_covariance", "noise_sd", "weighting", "c", "criterion",
)  # fmt: skip


def criterion_input(page: Page, default: str = "D") -> str:
    return page.choice("criterion", "Criterion", CRITERIA, default)


def numbers_input(page: Page, name: str, label: str, needed: bool = False, **options: Any) -> Any:
    """A list or a matrix of numbers, or None if it is left empty."""
    try:
        numbers = read_matrix(name, page.text(name, label, **options))
        if needed and numbers is None:
            raise InputError(name, "needs numbers")
        return numbers
    except InputError as error:
        page.complain(error)
        return None


def weighting_input(page: Page) -> dict[str, Any]:
    help = "A weight for each term, or a full matrix with a row a line. It applies to A and D."
    options: dict[str, Any] = {"height": 68, "placeholder": "The identity", "help": help}
    return _given(weighting=numbers_input(page, "weighting", "Loss weights Λ", **options))


def prior_values(page: Page, kind: str) -> dict[str, Any]:
    """The arguments for a key of PRIORS."""
    name = f"prior_{kind}"
    if kind == "sd":
        help = "One number for all terms, or one for each, in the order of the model."
        return {name: numbers_input(page, name, "Prior sd", needed=True, default="1", help=help)}
    if kind == "covariance":
        help, label = "A row a line, in the order of the model.", "Prior covariance"
        return {name: numbers_input(page, name, label, needed=True, height=100, help=help)}
    return {}


@dataclass
class StudyForm:
    """Gathers the arguments of a Study as the page lays out its controls."""

    page: Page
    factors: str = ""
    model: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    _tables: dict[str, tuple[Data, Sequence[str]]] = field(default_factory=dict)

    def describe(self, factors: str, model: str) -> None:
        page = self.page
        self.factors = page.text("factors", "Factors", factors, height=125, help=FACTORS_HELP)
        self.model = page.choice(
            "model", "Model", DESIGN_MODELS | {"chosen": "Chosen terms"}, model
        )
        if self.model == "chosen":
            self.model = page.text("terms", "Terms", "", help=TERMS_HELP, fields=["model"])
            self.model += "," * (self.model in DESIGN_MODELS)  # a factor may bear a model's name

    def criterion(self) -> str:
        criterion = criterion_input(self.page)
        if criterion == "c":
            help = f"One number for each term, in the order of the model. {CODED}"
            self.options |= _given(c=numbers_input(self.page, "c", "The vector c", help=help))
        return criterion

    def region(self) -> None:
        page = self.page
        help = "One a line, in real units, with <=, >= or =."
        constraints = page.text(
            "constraints", "Linear constraints", height=68, placeholder="a + 2*b <= 10", help=help
        )
        levels = page.optional_number(
            "levels",
            "Settings tried for a continuous factor",
            None,
            2,
            201,
            placeholder="Automatic",
        )
        repeats = page.toggle("repeats", "Allow repeated runs", True)
        self.options |= _given(constraints=constraints or None, levels=levels)
        self.options |= {} if repeats else {"repeats": False}
        self.table("candidates", "Candidate list", "The only settings allowed, one a row.")

    def table(self, name: str, label: str, help: str) -> None:
        source = self.page.choice(f"{name}.source", label, {"none": "None"} | SOURCES, help=help)
        if source != "none":
            self._tables[name] = data_from(self.page, source, name), ["block"] * (name == "made")

    def prior(self) -> None:
        kind = self.page.choice("prior", "Prior", PRIORS, help=CODED)
        self.options |= prior_values(self.page, kind)

    def noise(self) -> None:
        self.options["noise_sd"] = self.page.number("noise_sd", "Noise sd", 1, positive=True)

    def blocks(self) -> None:
        help = f"How many blocks (up to {limits.BLOCKS}), or their sizes, such as `6, 6, 4`."
        sizes = numbers_input(self.page, "blocks", "Blocks", default="1", help=help) or [1]
        if sizes != [1]:
            self.options["blocks"] = sizes[0] if len(sizes) == 1 else sizes

    def columns(self, data: Data, extra: Sequence[str] = ("block",)) -> dict[str, Any]:
        """The table's column for each factor, and those of `extra` that it has."""
        names = {_plain(name): name for name in data.reading.names}
        names |= {name: name for name in data.reading.names}
        columns: dict[str, Any] = {}
        for index, factor in enumerate(read_factors(self.factors), 1):
            found = names.get(factor.name, names.get(_plain(factor.name)))
            if found is None:
                listed = ", ".join(data.reading.names[:25])
                raise InputError(data.name, f"has no column {factor.name!r}; it has {listed}")
            read = data.labels if isinstance(factor, CategoricalFactor) else data.numbers
            columns[factor.name] = read(f"{data.name}_{index}", found)
        return columns | {n: data.labels(f"{data.name}_{n}", names[n]) for n in extra if n in names}

    def study(self) -> Study:
        self.page.check()
        tables: dict[str, Any] = {
            name: self.columns(*table) for name, table in self._tables.items()
        }
        return self.page.run("study", Study, self.factors, self.model, **self.options, **tables)


def passed_on(page: Page, without: Sequence[str] = ()) -> Mapping[str, str]:
    """The study's description, as the values of a link to another design page."""
    return {n: page.used[n] for n in DESCRIPTION if n in page.used and n not in without}


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
