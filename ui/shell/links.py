"""The two stored forms of a view: the link and the analysis file. Both hold named text values."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from core.errors import InputError
from core.limits import LINK_CHARACTERS, PASTED_CHARACTERS, SAVED_VALUES

VERSION = "1"
FORMAT = "riskscope-analysis"
ADDRESS_ROOM = 300  # for the scheme, host and path
_CONTENT, _NAME = ".file", ".filename"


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


def to_query(saved: Saved) -> dict[str, str]:
    """The link's parameters. The largest values are left out, by name, until the rest fit."""
    small = {name: f for name, f in saved.files.items() if len(f.data) < LINK_CHARACTERS}
    omitted = [name + _CONTENT for name in saved.files if name not in small]
    query = {"v": VERSION, **_flattened(saved.values, small)}
    for name in sorted(query, key=lambda name: len(query[name]), reverse=True):
        room = LINK_CHARACTERS - ADDRESS_ROOM - len(",".join(omitted))
        if len(query[name]) < room and len(urlencode(query)) < room:
            break
        del query[name]
        omitted.append(name)
    return query | ({"omitted": ",".join(omitted)} if omitted else {})


def from_query(query: Mapping[str, str]) -> Saved:
    length = sum(len(name) + len(value) + 2 for name, value in query.items())
    if length > LINK_CHARACTERS:
        raise InputError("link", f"it has {length:,} characters; the limit is {LINK_CHARACTERS:,}")
    values = dict(query)
    _check_version("v", values.pop("v", VERSION))
    omitted = [name for name in values.pop("omitted", "").split(",") if name]
    saved = _unflattened(values)
    saved.omitted = omitted
    return saved


def to_analysis(page: str, saved: Saved) -> bytes:
    values = _flattened(saved.values, saved.files)
    document = {"format": FORMAT, "version": int(VERSION), "page": page, "values": values}
    return json.dumps(document, indent=1).encode()


def from_analysis(raw: bytes) -> tuple[str, Saved]:
    """The page that an analysis file belongs to, and its view."""
    # Parsing takes some thirty times a file's size if it is all small items. Ours never are.
    if raw.count(b",") + raw.count(b"[") > 2 * PASTED_CHARACTERS:
        raise InputError("file", "it holds far more items than an analysis does")
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError("file", f"it is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("format", "the file is not a Riskscope analysis")
    _check_version("version", str(document.get("version")))
    values = document.get("values")
    if not isinstance(values, dict):
        raise InputError("values", "must be an object of named values")
    for name, value in values.items():
        if type(value) not in (str, int, float):
            raise InputError(name, "must be text or a number")
    return str(document.get("page")), _unflattened({k: str(v) for k, v in values.items()})


def check_length(name: str, text: str) -> None:
    if len(text) > PASTED_CHARACTERS:
        cause = f"it has {len(text):,} characters; above {PASTED_CHARACTERS:,}, upload a file"
        raise InputError(name, cause)


def _check_version(name: str, version: str) -> None:
    if version != VERSION:
        raise InputError(name, f"this Riskscope reads version {VERSION}, got {version[:20]!r}")


def _flattened(values: Mapping[str, str], files: Mapping[str, Upload]) -> dict[str, str]:
    flat = dict(values)
    for name, upload in files.items():
        flat[name + _NAME] = upload.name
        flat[name + _CONTENT] = base64.b64encode(upload.data, b"-_").decode()
    return flat


def _unflattened(flat: Mapping[str, str]) -> Saved:
    if len(flat) > SAVED_VALUES:
        raise InputError("values", f"there are {len(flat):,}; the limit is {SAVED_VALUES}")
    saved = Saved({k: v for k, v in flat.items() if not k.endswith((_CONTENT, _NAME))})
    for name, text in saved.values.items():
        check_length(name, text)
    for key in flat:
        if key.endswith(_CONTENT):
            name = key.removesuffix(_CONTENT)
            try:
                data = base64.b64decode(flat[key], b"-_", validate=True)
            except ValueError:
                raise InputError(key, "the file in it is damaged or cut short") from None
            saved.files[name] = Upload(flat.get(name + _NAME, "data.csv"), data)
    return saved
