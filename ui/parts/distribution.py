"""A distribution's name and parameters, as text and as LaTeX."""

import dataclasses
from collections.abc import Mapping

from core import Beta, Distribution, Gamma, InverseGamma, Normal, Pareto, StudentT
from ui.parts.text import near, num

# A family's short name, and the word that goes before its last parameter.
_NAMES: Mapping[type, tuple[str, str]] = {
    Beta: ("Beta", ""),
    Gamma: ("Gamma", "rate "),
    InverseGamma: ("InvGamma", "scale "),
    Normal: ("N", "sd "),
    Pareto: ("Pareto", "scale "),
    StudentT: ("t", "scale "),
}


def distribution_text(distribution: Distribution) -> str:
    """Such as "Gamma(3, rate 2)"."""
    return _written(distribution, "{name}({first}, {word}{last})", " × ")


def distribution_tex(distribution: Distribution) -> str:
    return _written(distribution, r"\mathrm{{{name}}}({first}, \text{{{word}}}{last})", r"\,")


def parameters_of(distribution: Distribution) -> dict[str, float]:
    """The arguments that build it."""
    assert dataclasses.is_dataclass(distribution)
    return dataclasses.asdict(distribution)


def _written(distribution: Distribution, pattern: str, times: str) -> str:
    def one(part: Distribution) -> str:
        name, word = _NAMES.get(type(part), (type(part).__name__, ""))
        *first, last = (
            # Thousands commas would read as more parameters.
            (near(value, part.sd) if field in ("mean", "location") else num(value, 5)).replace(
                ",", ""
            )
            for field, value in parameters_of(part).items()
        )
        return pattern.format(name=name, first=", ".join(first), word=word, last=last)

    if len(distribution.parts) == 1:
        return one(distribution.parts[0][1])
    return " + ".join(f"{num(weight, 3)}{times}{one(part)}" for weight, part in distribution.parts)
