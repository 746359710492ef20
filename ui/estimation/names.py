"""Rules by name: in sentences, and their colours in figures."""

from collections.abc import Iterable, Sequence

from ui.parts import theme
from ui.parts.text import literal

RULES = {
    "mle": "MLE",
    "unbiased": "Best unbiased",
    "multiple": "Best multiple",
    "bayes": "Bayes",
    "second": "Bayes, second prior",
    "mean": "Posterior mean",
    "minimax": "Minimax",
    "constant": "Constant",
    "linear": "Linear shrinkage",
    "table": "Your table",
}
Style = tuple[str | None, str]
_STYLES: dict[str, Style] = {
    "MLE": (theme.MLE, "solid"),
    "Best unbiased": (theme.UNBIASED, "dashdot"),
    "Best multiple": (theme.VERMILION, "dot"),
    "Bayes": (theme.BAYES, "solid"),
    "Bayes, second prior": (theme.ORANGE, "dash"),
    "Posterior mean": (theme.SKY, "dash"),
    "Minimax": (theme.MINIMAX, "dash"),
    "Constant": (theme.BASELINE, "dot"),
    "Linear shrinkage": (theme.OLIVE, "dashdot"),
    "Your table": (theme.INK, "dash"),
}
_TYPED_STYLES: list[Style] = [
    (theme.INK, "solid"),
    (theme.ORANGE, "solid"),
    (theme.PURPLE, "solid"),
    (theme.SKY, "solid"),
    (theme.OLIVE, "solid"),
    (theme.GREY, "solid"),
]


def styles(names: Iterable[str]) -> dict[str, Style]:
    """Each rule's colour and dash. Typed rules take theirs in order."""
    spare = iter(_TYPED_STYLES)
    return {name: _STYLES.get(name) or next(spare) for name in names}


def named(name: str) -> str:
    """A rule's name in prose. A typed one is the visitor's text."""
    return name if name in _STYLES else literal(name)


def named_tex(name: str) -> str:
    return rf"\text{{{name}}}" if name in _STYLES else literal(name)


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
