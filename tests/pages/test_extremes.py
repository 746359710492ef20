"""A seeded walk through every page's controls, to their extremes and through random links.

RISKSCOPE_WALKS sets the number of walks a page, for a longer search than the default.
"""

import inspect
import os
import random

import pytest

from tests.app import assert_sound, entries, section_names, shown, visit
from ui.shell.controls import Controls
from ui.shell.menu import TOPICS

STEPS = 14
KINDS = ["number", "optional_number", "integer", "slider", "choice", "choices", "toggle", "text"]
RUBBISH = ["", "abc", "nan", "inf", "-1", "1e999", "0", "1,5", "__import__('os')", "<b>`*"]
TEXTS = [
    "1",
    "1 1 1",
    "0\n0",
    "1e300\n-1e300\n0",
    "1e-300\n2e-300",
    "a,b\n1,2",
    "x\nNA",
    ",",
    "1,2\n3",
]


def extremes(given, rng):
    """Values for a control, from the arguments that the page gave it."""
    if "options" in given and "low" not in given:
        keys = list(given["options"])
        if isinstance(given["default"], list | tuple):
            return [",".join(keys), ",".join(rng.sample(keys, rng.randint(0, len(keys))))]
        return keys
    if isinstance(given["default"], bool):
        return ["0", "1"]
    if isinstance(given["default"], str):
        text = given["default"]
        cut = rng.randint(0, len(text))
        return [rng.choice(TEXTS), text[:cut], text[:cut] + rng.choice("09-e,.\n ") + text[cut:]]
    low, high = given["low"], given["high"]
    inside = [x for x in (0, 1, 2, 3, 1e-9, 1e9, -1, 1e-300) if low <= x <= high]
    ends = [low, high, *(given.get("limits") or ())]
    return [repr(float(x)) for x in (*ends, *inside, round(rng.uniform(low, high)))]


@pytest.fixture
def controls(monkeypatch):
    """The arguments of each control that the last run drew, by name."""
    seen = {}

    def spy_on(kind):
        method = getattr(Controls, kind)
        signature = inspect.signature(method)

        def spy(*args, **kwargs):
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            seen[call.arguments["name"]] = call.arguments
            return method(*args, **kwargs)

        monkeypatch.setattr(Controls, kind, spy)

    for kind in KINDS:
        spy_on(kind)
    return seen


@pytest.mark.parametrize("seed", range(int(os.environ.get("RISKSCOPE_WALKS", 2))))
@pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])
def test_no_exception_and_no_nan(stem, seed, controls):
    rng = random.Random(f"{stem} {seed}")
    examples = shown(visit(stem)).example_names
    controls.clear()
    app = visit(stem, {"example": rng.choice(examples)} if examples else {})
    link, available = entries(app), dict(controls)
    for _ in range(STEPS):
        trial = dict(link)
        for name in rng.sample(sorted(available), rng.randint(1, min(2, len(available)))):
            values = RUBBISH if rng.random() < 0.12 else extremes(available[name], rng)
            trial[name] = rng.choice(values)
        sections = section_names(app, stem)
        trial["open"] = ",".join(rng.sample(sections, min(3, len(sections))))
        print(f"{stem}?", trial)
        controls.clear()
        app.query_params = trial
        app.run()
        assert_sound(app)
        page = shown(app)
        assert page.sentence or app.warning or app.info, "neither an answer nor a message"
        if page.sentence:
            link, available = entries(app), dict(controls)
