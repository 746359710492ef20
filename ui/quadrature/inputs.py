"""The controls and symbols for priors on curves, which both pages use."""

from core.quadrature import CURVE_PRIORS, CurvePrior
from ui.parts.text import num
from ui.shell import Page

_SMOOTHNESS = {
    "wiener": "rough",
    "matern12": "rough",
    "integrated_wiener": "a spline",
    "matern32": "fairly smooth",
    "matern52": "smooth",
    "squared_exponential": "smoothest",
}
PRIOR_TITLES = {
    key: make(1).title[0].upper() + make(1).title[1:] for key, make in CURVE_PRIORS.items()
}


def curve_prior_input(page: Page, name: str, label: str, default: str) -> str:
    titles = {"auto": "Automatic: an average of priors"} if default == "auto" else {}
    titles |= {key: f"{title} ({_SMOOTHNESS[key]})" for key, title in PRIOR_TITLES.items()}
    return page.choice(name, label, titles, default)


def prior_symbols(prior: CurvePrior) -> str:
    """The prior in LaTeX."""
    length = "" if prior.length is None else rf", \ell = {num(prior.length, 3)}"
    return rf"\mathrm{{GP}}(\text{{{prior.title}}}{length})"


def has_length(prior: str) -> bool:
    return CURVE_PRIORS[prior](1).length is not None


def length_slider(
    page: Page, interval: tuple[float, float], estimate: float | None = None
) -> float:
    """Shows the estimate, if there is one, until it is moved."""
    width = min(max(interval[1] - interval[0], 1e-50), 1e50)
    return page.slider(
        "length",
        "Prior's length" + (" (estimated)" if estimate else ""),
        estimate or 0.3 * width,
        width / 100,
        10 * width,
        log=True,
        limits=(1e-70, 1e70),
        automatic=estimate is not None,
        sets={"length.from": "slider"},
        help="How far apart two points must be for their values to differ freely.",
    )


def power_slider(page: Page, live: bool = True) -> float:
    help = "The loss is the error's size to this power."
    return page.slider("p", "Power p", 2, 0.5, 6, step=0.1, limits=(0.1, 10), live=live, help=help)
