"""Python literals, and brackets that break over lines.

Black would put each number of a sample on its own line, and takes seconds on a large one.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

WIDTH = 88
_INDENT = "    "


@dataclass(frozen=True)
class Brackets:
    """A call, list, tuple or dict. With `fill`, its items run on like words in a paragraph."""

    opening: str
    items: Sequence["Code"]
    closing: str
    fill: bool = False

    @functools.cached_property
    def flat(self) -> str:
        return f"{self.opening}{', '.join(map(flat, self.items))}{self.closing}"


Code: TypeAlias = str | Brackets


def flat(code: Code) -> str:
    return code if isinstance(code, str) else code.flat


def prefixed(prefix: str, code: Code) -> Code:
    """`code` after a keyword, a key or an assignment."""
    if isinstance(code, str):
        return prefix + code
    return Brackets(prefix + code.opening, code.items, code.closing, code.fill)


def laid_out(code: Code, indent: str = "") -> str:
    """On one line if it fits, or else with the items between lines that hold the brackets."""
    if isinstance(code, str) or not code.items or len(indent + code.flat) < WIDTH:
        return indent + flat(code)
    inner = indent + _INDENT
    together = inner + ", ".join(map(flat, code.items))
    if len(together) <= WIDTH and code.closing == ")" and "import" not in code.opening:
        rows = [together]
    elif code.fill:
        rows = _filled([f"{flat(item)}," for item in code.items], inner)
    else:
        rows = [f"{laid_out(item, inner)}," for item in code.items]
    return "\n".join([indent + code.opening, *rows, indent + code.closing.removeprefix(",")])


def _filled(words: list[str], indent: str) -> list[str]:
    rows = [indent + words[0]]
    for word in words[1:]:
        if len(rows[-1]) + len(word) < WIDTH:
            rows[-1] += f" {word}"
        else:
            rows.append(indent + word)
    return rows


def quoted(text: str) -> str:
    """A string literal on one line."""
    if '"' in text:
        return repr(text)
    return f'"{repr(text)[1:-1]}"'


def block_quoted(text: str) -> str:
    """A string literal that shows each line of `text` as it was typed."""
    # Backslashes and whatever cannot be seen are escaped, but for tabs and line ends.
    body = re.sub(r"[^\t\n -~]|\\", lambda found: repr(found[0])[1:-1], text)
    # So is each quote that could help to end the literal.
    body = re.sub(r'"(?=""|"?\Z)', r'\\"', body)
    return f'"""\\\n{body}"""'
