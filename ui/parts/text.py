"""Numbers and users' names as text.

Prose in Riskscope is Markdown with two marks only: **bold**, and `code` for users' own text.
"""

import html
import math
import re

_MARKS = re.compile(r"`([^`]*)`|\*\*")


def num(value: float | None, digits: int = 4) -> str:
    """`digits` significant digits, never fewer than the whole part has."""
    if value is None:
        return "—"
    size = abs(value)
    if math.isinf(size):
        text = "∞"
    elif 10 ** (digits - 1) <= size < 1e12:
        text = f"{size:,.0f}"
    else:
        text = re.sub(r"e\+?(-?)0*", r"e\1", f"{size:,.{digits}g}")
    return f"−{text}" if value < 0 else text


def near(value: float, spread: float, digits: int = 4) -> str:
    """`value` with enough digits to tell it from another that lies `spread` away."""
    if spread > 0 and value and math.isfinite(value / spread) and abs(value) > spread:
        digits = min(15, max(digits, math.ceil(math.log10(abs(value) / spread)) + 2))
    return num(value, digits)


def percent(share: float, digits: int = 3) -> str:
    """A share as a percentage that reads 100% only if it is, to twelve digits."""
    text = num(100 * share, digits)
    if text == "100":
        text = near(100 * share, max(100 * abs(1 - share), 1e-10), digits)
    return f"{text}%"


def plural(count: float, noun: str) -> str:
    return f"{num(count)} {noun}{'' if count == 1 else 's'}"


def literal(text: object, longest: int = 120) -> str:
    """Users' text as a code span, in which Markdown and HTML are not live."""
    plain = " ".join(str(text).replace("`", "'").split())
    return f"`{plain[:longest]}{'…' * (len(plain) > longest) if plain else ' '}`"


def inert(text: str) -> str:
    """Plain text that may quote users' text, as Markdown that reads the same and does nothing."""
    # An escape alone leaves Streamlit's emoji, icons and automatic links live.
    words = text.split()
    return " ".join(literal(word) if _LIVE.search(word) else word for word in words)


_LIVE = re.compile(r"[`*_~$<>\[\]\\#@|&]|:\S|www\.", re.IGNORECASE)


def to_html(prose: str) -> str:
    bold = False

    def tag(mark: re.Match[str]) -> str:
        nonlocal bold
        if mark[1] is not None:
            return f"<code>{mark[1]}</code>"
        bold = not bold
        return "<strong>" if bold else "</strong>"

    return _MARKS.sub(tag, html.escape(prose))
