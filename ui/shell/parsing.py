"""An entry's text to the value of a control, and back. A ValueError says what is wrong."""

import re
from collections.abc import Callable, Mapping

from ui.parts.text import num

NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")


def written(number: float | None) -> str:
    return "" if number is None else repr(float(number)).removesuffix(".0").replace("e+", "e")


def known(key: str, options: Mapping[str, str]) -> str:
    if key not in options:
        listed = "; ".join(list(options.values())[:12])
        raise ValueError(f"{key[:60]!r} is not one of the choices ({listed})")
    return key


def number_parser(
    low: float, high: float, *, integer: bool = False, positive: bool = False
) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not NUMBER.fullmatch(text):
            raise ValueError(f"must be a number, got {text[:60]!r}" if text else "needs a number")
        value = float(text)
        if positive and value <= 0:
            need = "positive"
        elif value < low:
            need = f"at least {num(low)}"
        elif value > high:
            need = f"at most {num(high)}"
        elif integer and not value.is_integer():
            need = "a whole number"
        else:
            return value
        raise ValueError(f"must be {need}, got {text[:60]}")

    return parse
