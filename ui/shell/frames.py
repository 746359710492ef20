"""A slider's frames: the sentences and figures at each of its stops.

The browser asks for them in batches ahead of the pointer, and keeps them (assets/scripts/drag.js).
A frame names its arrays by their digests, so that one that does not change travels once. Frames of
a view without a visitor's data are shared with everybody who opens it.
"""

import base64
import hashlib
import json
import time
import zlib
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from core.types import Floats
from ui.parts.figure import encoded
from ui.parts.text import to_html
from ui.shell import cache
from ui.shell.page import Page
from ui.shell.parsing import written
from ui.shell.preview import Preview
from ui.shell.running import run_unseen

BATCH_SECONDS = 0.08  # a release has to wait for the batch in hand
BATCH_CHARACTERS = 300_000
# Single precision is finer than a pixel, unless the values differ by less than this share.
SINGLE_PRECISION_SPREAD = 1e-3

SHARED = cache.Cache(most_entries=20_000, most_bytes=96 * 2**20)


class Frame(NamedTuple):
    """JSON for the sentences and figures, and for each array that they name."""

    json: str
    arrays: dict[str, str]
    finished: bool


def view_key(page: Page, name: str) -> str:
    """Stands for all that the frames of the slider `name` depend on, which its own value is not."""
    view, moved = page.view, {name, "open", *page.live_sliders[name].sets}
    entries = sorted((key, text) for key, text in view.values.items() if key not in moved)
    files = sorted((key, upload.digest) for key, upload in view.files.items())
    identity = json.dumps([page.stem, name, entries, files, view.set_aside])
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def frame(page: Page, name: str, text: str, sections: Collection[str] = ()) -> Frame:
    slider = page.live_sliders[name]
    preview = Preview(page, {name: text, **slider.sets}, {*sections, slider.section or ""})
    run_unseen(preview)
    arrays: dict[str, str] = {}
    content = {
        "answer": to_html(" ".join(preview.problems) or preview.sentence),
        "model": to_html(preview.symbols),
        "figures": {key: figure.spec for key, figure in preview.figures.items()},
    }
    text = json.dumps(content, default=partial(_named, arrays), allow_nan=False)
    return Frame(text, arrays, not preview.unfinished)


def batch(page: Page, request: Mapping[str, Any]) -> str:
    """As many of the requested stops, in their order, as are ready in time. The first always is."""
    name, started = request["name"], time.monotonic()
    sections = sorted(set(request["sections"]) & set(page.opened))
    key = f"{view_key(page, name)} {sections}"
    frames: dict[str, Frame] = {}
    size = 0
    for text in map(str, request["texts"]):
        compute = partial(frame, page, name, text, sections)
        if page.cache is cache.SHARED:
            found = SHARED.fetch(f"{key} {text}", compute, worth_keeping=lambda new: new.finished)
        else:
            found = compute()
        frames[text] = found
        size += len(found.json) + sum(map(len, found.arrays.values()))
        if time.monotonic() - started > BATCH_SECONDS or size > BATCH_CHARACTERS:
            break
    return packed(frames, without=request["arrays"])


def every_frame(page: Page, name: str, most: int) -> dict[str, Frame]:
    """The frames at up to `most` evenly chosen stops, and at the slider's own value."""
    slider = page.live_sliders[name]
    stride = -(-len(slider.stops) // most)
    values = sorted({*slider.stops[::stride], slider.stops[-1], slider.value})
    return {text: frame(page, name, text) for text in map(written, values)}


def packed(frames: Mapping[str, Frame], without: Iterable[str] = ()) -> str:
    """Frames and their arrays as JSON, zlib and base64, which assets/scripts/frames.js unpacks."""
    arrays = {digest: text for each in frames.values() for digest, text in each.arrays.items()}
    for digest in without:
        arrays.pop(digest, None)
    members = {"frames": {text: each.json for text, each in frames.items()}, "arrays": arrays}
    document = _object({name: _object(items) for name, items in members.items()})
    return base64.b64encode(zlib.compress(document.encode(), level=1)).decode()


def _object(members: Mapping[str, str]) -> str:
    """A JSON object of members that are JSON already."""
    return "{" + ",".join(f"{json.dumps(name)}:{text}" for name, text in members.items()) + "}"


def _named(arrays: dict[str, str], value: Any) -> Any:
    single = isinstance(value, np.ndarray) and value.dtype.kind == "f" and _suits_single(value)
    plain = encoded(value, "f4" if single else "f8")
    if not isinstance(plain, dict):
        return plain
    text = json.dumps(plain)
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    arrays[digest] = text
    return {"array": digest, "named": True}


def _suits_single(values: Floats) -> bool:
    finite = values[np.isfinite(values)]
    sizes = np.abs(finite[finite != 0])
    if not sizes.size:
        return True
    # One far value must not hide that the rest lie close together.
    low, high = np.sort(finite)[[finite.size // 10, -1 - finite.size // 10]]
    resolved = high - low > SINGLE_PRECISION_SPREAD * max(abs(low), abs(high))
    return bool(resolved and sizes.max() < 1e37 and sizes.min() > 1e-37)
