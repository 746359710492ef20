"""What a column's heading says: which role it names, and whether it is an identifier."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

SAME, SAME_WORDS, SAME_BUT_FILLERS = 300, 200, 100  # a name among other words scores its length

_BRACKETS = re.compile(r"(?<=\S)\s*(\(.*?\)|\[.*?\])")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+|[%#]")
_FILLERS = {
    "#", "n", "no", "nr", "num", "number", "count", "total", "sum", "of", "the", "all", "unique",
    "in",
}  # fmt: skip
_IDENTIFIERS = {
    "id", "uid", "uuid", "guid", "userid", "rowid", "zip", "postcode",
}  # fmt: skip
_RECORDS = {
    "row", "record", "subject", "subj", "participant", "respondent", "patient", "run", "order",
    "unnamed",
}  # fmt: skip
_NUMBERINGS = {
    "#", "no", "nr", "num", "number", "index", "idx", "code", "key", "sample", "obs", "case",
    "seq",
}  # fmt: skip


@lru_cache(maxsize=8192)
def words(heading: str) -> tuple[str, ...]:
    """A heading's words in lower case, without accents."""
    letters = unicodedata.normalize("NFKD", _CAMEL.sub(" ", heading))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD.findall(plain.casefold()))


@lru_cache(maxsize=8192)
def _stems(heading: str) -> tuple[str, ...]:
    """Singular and plural give the same stem: "successes" and "success", "cases" and "case"."""
    return tuple(
        re.sub(r"(?<=\w{3})(es|s|e)$", "", re.sub("ss$", "sses", w)) for w in words(heading)
    )


def naming_score(heading: str, names: Sequence[str]) -> int:
    """How surely the heading is one of the names: 0 if it is not, and `SAME` if to the letter."""
    bare = _BRACKETS.sub("", heading)
    stems = _stems(bare)
    telling = tuple(s for s, word in zip(stems, words(bare), strict=True) if word not in _FILLERS)
    best = 0
    for name in names:
        wanted = _stems(name)
        if heading == name:
            return SAME
        if not wanted:
            continue
        if "".join(wanted) in ("".join(stems), "".join(_stems(heading))):
            best = max(best, SAME_WORDS)
        elif wanted == telling:
            best = max(best, SAME_BUT_FILLERS)
        elif name.endswith("*") and f" {' '.join(wanted)} " in f" {' '.join(stems)} ":
            best = max(best, len(wanted))
    return best


def names_identifier(heading: str) -> bool:
    """Such as "user_id" or "Subject"."""
    found = words(heading)
    if _IDENTIFIERS.intersection(found[:1] + found[-1:]):
        return True
    telling = [word for word in found if word not in _NUMBERINGS | {"std"} and not word.isdigit()]
    counts_records = found[:1] in (("no",), ("num",), ("number",), ("#",))
    return bool(telling) and _RECORDS.issuperset(telling) and not counts_records


def suggests_numbering(heading: str) -> bool:
    """Such as "Sample" or "Plot no.". "Cell number" shows that it may be a measurement too."""
    return bool(_NUMBERINGS.intersection(words(heading)[-1:]))
