"""A seeded walk through every page's controls, to their extremes and through random links.

An extreme may be refused, so ordinary changes are tried too, and most of those must be answered.
RISKSCOPE_WALKS sets the number of walks a page.
"""

import inspect
import os
import random

import pytest

from core import InputError
from tests.app import assert_sound, entries, question, section_names, shown, visit
from ui.shell import Page
from ui.shell.controls import Controls
from ui.shell.menu import TOPICS

STEPS = 14
ORDINARY_CHANGES = 5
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


def ordinary(given):
    """A value near a control's default, or None where there is no telling what would be near."""
    default = given["default"]
    if "options" in given and "low" not in given:
        keys = list(given["options"])
        if isinstance(default, list | tuple):
            return ",".join(default[1:]) or None
        # Another source of data would only ask for the data, and another column may hold text.
        others = [key for key in keys if key not in (default or keys[0], "paste", "upload")]
        return others[0] if others and ".column." not in given["name"] else None
    if isinstance(default, bool):
        return str(int(not default))
    if isinstance(default, str):
        return f"{default} " if default else None
    if default is None:
        return None
    step = 1 if isinstance(default, int) or given.get("integer") else abs(default) / 50 or 0.01
    return repr(float(default + step if default + step <= given["high"] else default - step))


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


def answered(app):
    page = shown(app)
    return bool(page.sentence) and not page.problems


def assert_answers_ordinary_changes(stem, controls):
    app = visit(stem)
    assert answered(app), "the defaults are refused"
    changes = [(name, value) for name, given in controls.items() if (value := ordinary(given))]
    tried = random.Random(stem).sample(changes, min(ORDINARY_CHANGES, len(changes)))
    refused = []
    for name, value in tried:
        app.query_params = {name: value}
        assert_sound(app.run())
        if not answered(app):
            refused.append((name, value, shown(app).problems))
    assert len(refused) < len(tried) / 2, f"ordinary changes are refused: {refused}"


@pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])
def test_ordinary_changes_are_answered(stem, controls):
    assert_answers_ordinary_changes(stem, controls)


@pytest.mark.parametrize("answers", [0, 1])
def test_a_page_that_refuses_everything_or_all_but_its_defaults_fails(
    answers, controls, monkeypatch
):
    allowed, answer = iter(range(answers)), Page.answer

    def refuse(page, sentence):
        if next(allowed, None) is None:
            raise InputError("anything", "is refused")
        answer(page, sentence)

    monkeypatch.setattr(Page, "answer", refuse)
    with pytest.raises(AssertionError, match=["the defaults", "ordinary changes"][answers]):
        assert_answers_ordinary_changes("stein", controls)


@pytest.mark.parametrize("seed", range(int(os.environ.get("RISKSCOPE_WALKS", 1))))
@pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])
def test_no_exception_and_no_nan(stem, seed, controls, monkeypatch):
    # Some extremes ask for minutes of search, which a host may refuse.
    monkeypatch.setattr("ui.shell.calculations.WORK_SECONDS", 5)
    rng = random.Random(f"{stem} {seed}")
    examples = shown(visit(stem)).example_names
    controls.clear()
    app = visit(stem, {"example": rng.choice(examples)} if examples else {})
    assert answered(app), "the example that the walk starts from is refused"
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
        has_message = app.warning or app.info or question(app)
        assert page.sentence or has_message, "neither an answer nor a message"
        if answered(app):
            link, available = entries(app), dict(controls)
