"""Colours, safe for colour-blind readers and legible on light and dark.

A thing keeps its colour on every page, so figures use the names of things.
"""

BLUE = "#2b8ad6"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
OLIVE = "#a39a1f"
GREY = "#8a8f98"
INK = None  # the page's text colour, whichever theme is on

PRIOR = ORANGE
DATA = MLE = GREEN  # observations, their likelihood, and the estimate from them alone
POSTERIOR = BAYES = ESTIMATE = BLUE
MINIMAX = OPTIMAL = VERMILION
UNBIASED = PURPLE
BASELINE = GREY
TRUTH = INK

SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, OLIVE, GREY)
DASHES = ("solid", "dash", "dot", "dashdot")


def series(index: int) -> tuple[str, str]:
    """The colour and dash of the user's `index`th group, arm or experiment."""
    return SERIES[index % len(SERIES)], DASHES[index // len(SERIES) % len(DASHES)]


def faded(colour: str | None, opacity: float) -> str:
    red, green, blue = bytes.fromhex((colour or GREY)[1:])
    return f"rgba({red},{green},{blue},{opacity})"
