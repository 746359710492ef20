"""The two stored forms of a view: the link and the analysis file. Both hold named text values.

Format 2 ends each link with a check of all that precedes it, and compresses long values. Format 1
had neither, and is also how people write links by hand. docs/using.md describes both.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any
from urllib.parse import urlencode

from core.errors import InputError
from core.limits import LINK_CHARACTERS, PASTED_CHARACTERS, SAVED_VALUES

VERSION = 2
FORMAT = "riskscope-analysis"
ADDRESS_ROOM = 300  # for the scheme, host and path, and the link's own parameters
READABLE_CHARACTERS = 1_500  # a link up to this length is not compressed
SHORT_VALUE = 80  # nor is a value up to this length
_BLOCK = 2**16
_CONTENT, _NAME = ".file", ".filename"
_CUT_SHORT = "is cut short, or was changed after it was made. Ask its sender for the whole link"


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", hashlib.sha256(self.data).hexdigest())


@dataclass
class Saved:
    """A view as it is stored. `omitted` names the values that were too large for a link."""

    values: dict[str, str] = field(default_factory=dict)
    files: dict[str, Upload] = field(default_factory=dict)
    omitted: list[str] = field(default_factory=list)
    version: int = VERSION


def to_query(saved: Saved) -> dict[str, str]:
    """The link's parameters. The largest values are left out, by name, until the rest fit."""
    small = {name: f for name, f in saved.files.items() if len(f.data) <= PASTED_CHARACTERS // 2}
    omitted = [*saved.omitted, *(name for name in saved.files if name not in small)]
    flat = _flattened(saved.values, small)
    while (query := _fitted(flat, LINK_CHARACTERS - ADDRESS_ROOM - len(",".join(omitted)))) is None:
        largest = max(flat, key=lambda name: len(flat[name]))
        omitted.append(largest.removesuffix(_CONTENT))
        del flat[largest]
        flat.pop(omitted[-1] + _NAME, None)
    query = {"v": str(VERSION), **query}
    if omitted:
        query["omitted"] = ",".join(omitted)
    return query | {"check": _check(query)}


def link_to(values: Mapping[str, str]) -> dict[str, str]:
    """The parameters of a link that opens a page with these entries."""
    return to_query(Saved(dict(values)))


def from_query(query: Mapping[str, str]) -> Saved:
    """The view in a link. An InputError's cause continues the words "This link"."""
    length = sum(len(name) + len(value) + 2 for name, value in query.items())
    if length > LINK_CHARACTERS:
        raise InputError("link", f"has {length:,} characters; the limit is {LINK_CHARACTERS:,}")
    flat = dict(query)
    if flat.get("v") == "":
        raise InputError("link", _CUT_SHORT)
    version = _version("link", flat.pop("v", "1"))
    if version > 1 or "check" in flat:
        # What follows the check is not ours: mail programs and networks append parameters.
        checked = dict(takewhile(lambda item: item[0] != "check", query.items()))
        if flat.pop("check", None) != _check(checked):
            raise InputError("link", _CUT_SHORT)
        if "packed" in flat:
            flat |= _unpacked(flat.pop("packed"))
    omitted = [name.removesuffix(_CONTENT) for name in flat.pop("omitted", "").split(",") if name]
    return _unflattened("link", flat, omitted, version)


def to_analysis(page: str, saved: Saved) -> bytes:
    values = _flattened(saved.values, saved.files)
    document = {"format": FORMAT, "version": VERSION, "page": page, "values": values}
    if saved.omitted:
        document["omitted"] = ",".join(saved.omitted)
    return json.dumps(document, indent=1).encode()


def from_analysis(raw: bytes) -> tuple[str, Saved]:
    """An analysis file's page and view. An InputError's cause continues the words "This file"."""
    # Parsing takes some thirty times a file's size if it is all small items. Ours never are.
    if raw.count(b",") + raw.count(b"[") > 2 * PASTED_CHARACTERS:
        raise InputError("file", "holds far more items than an analysis does")
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError("file", f"is cut short, or is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("file", "is not a Riskscope analysis")
    version = _version("file", str(document.get("version")))
    flat = _named_texts("file", document.get("values"))
    omitted = [name for name in str(document.get("omitted", "")).split(",") if name]
    return str(document.get("page")), _unflattened("file", flat, omitted, version)


def _fitted(flat: Mapping[str, str], room: int) -> dict[str, str] | None:
    """Parameters that hold `flat` in at most `room` characters, or None if there are none."""
    forms = [dict(flat)] if sum(map(len, flat.values())) <= room else []
    if not forms or len(urlencode(flat)) > READABLE_CHARACTERS:
        long = {name: text for name, text in flat.items() if len(text) > SHORT_VALUE}
        if packed := _packed(long, room):
            forms.append({name: flat[name] for name in flat if name not in long} | packed)
    fitting = [form for form in forms if len(urlencode(form)) <= room]
    return min(fitting, key=lambda form: len(urlencode(form)), default=None)


def _packed(values: Mapping[str, str], room: int) -> dict[str, str] | None:
    """JSON, zlib and URL-safe base64. It gives up as soon as that cannot fit."""
    raw, compressor, packed = json.dumps(values).encode(), zlib.compressobj(), b""
    for start in range(0, len(raw), _BLOCK):
        packed += compressor.compress(raw[start : start + _BLOCK])
        if len(packed) > room:
            return None
    return {"packed": base64.urlsafe_b64encode(packed + compressor.flush()).decode().rstrip("=")}


def _unpacked(text: str) -> dict[str, str]:
    # zlib expands at most 1,032-fold, so the limit on a link's length bounds this too.
    try:
        document = json.loads(zlib.decompress(base64.urlsafe_b64decode(text + "==")))
    except (ValueError, zlib.error, RecursionError):
        raise InputError("link", "holds data that are damaged") from None
    return _named_texts("link", document)


def _check(query: Mapping[str, str]) -> str:
    return f"{zlib.crc32(json.dumps(sorted(query.items())).encode()):08x}"


def _version(source: str, text: str) -> int:
    if text not in map(str, range(1, VERSION + 1)):
        cause = f"has format {text[:20]!r}, and this Riskscope reads formats 1 to {VERSION}"
        raise InputError(source, cause)
    return int(text)


def _named_texts(source: str, values: Any) -> dict[str, str]:
    if not isinstance(values, dict):
        raise InputError(source, "does not hold named values")
    for name, value in values.items():
        if type(value) not in (str, int, float):
            raise InputError(source, f"has a value, {name[:60]!r}, that is not text or a number")
    return {name: str(value) for name, value in values.items()}


def _flattened(values: Mapping[str, str], files: Mapping[str, Upload]) -> dict[str, str]:
    flat = dict(values)
    for name, upload in files.items():
        flat[name + _NAME] = upload.name
        flat[name + _CONTENT] = base64.urlsafe_b64encode(upload.data).decode()
    return flat


def _unflattened(source: str, flat: Mapping[str, str], omitted: list[str], version: int) -> Saved:
    if len(flat) > SAVED_VALUES:
        raise InputError(source, f"has {len(flat):,} values; the limit is {SAVED_VALUES}")
    values = {name: text for name, text in flat.items() if not name.endswith((_CONTENT, _NAME))}
    if (longest := max(map(len, values.values()), default=0)) > PASTED_CHARACTERS:
        cause = f"has a value of {longest:,} characters; the limit is {PASTED_CHARACTERS:,}"
        raise InputError(source, cause)
    files = {}
    for name in (key.removesuffix(_CONTENT) for key in flat if key.endswith(_CONTENT)):
        try:
            data = base64.b64decode(flat[name + _CONTENT], b"-_", validate=True)
        except ValueError:
            raise InputError(source, "holds a data file that is damaged or cut short") from None
        files[name] = Upload(flat.get(name + _NAME, "data.csv"), data)
    return Saved(values, files, omitted, version)
