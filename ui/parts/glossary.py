"""Short definitions, from glossary.toml, attached to terms where they stand."""

import html
import re
import tomllib
from pathlib import Path

_ENTRIES: dict[str, str] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
# Each spelling, with the first spelling of its entry.
_HEADWORDS = {name: key.split(" | ")[0] for key in _ENTRIES for name in key.split(" | ")}
DEFINITIONS = {key.split(" | ")[0]: text for key, text in _ENTRIES.items()}

# A term in lower case may also start a sentence. Longer terms win: "Bayes risk" over "risk".
_SPELLINGS = {name[0].upper() + name[1:]: head for name, head in _HEADWORDS.items()} | _HEADWORDS
_TERM = re.compile(
    rf"(?<![\w-])({'|'.join(map(re.escape, sorted(_SPELLINGS, key=len, reverse=True)))})s?(?![\w-])"
)


def define(term: str) -> str:
    """The definition of `term`, such as for a control's `help`."""
    return DEFINITIONS[_SPELLINGS[term]]


def with_definitions(text: str, defined: set[str], *, abbreviations_only: bool = False) -> str:
    """Plain `text` as HTML. Terms not yet in `defined` get their definition, and join it."""

    def marked(term: re.Match[str]) -> str:
        headword = _SPELLINGS[term[1]]
        if headword in defined or (abbreviations_only and not term[1].isupper()):
            return term[0]
        defined.add(headword)
        definition = html.escape(DEFINITIONS[headword])
        return (
            f'<span class="rs-term" role="term" tabindex="0" aria-description="{definition}">'
            f"{term[0]}</span>"
        )

    return _TERM.sub(marked, html.escape(text, quote=False))
