"""What release 7208654 wrote still opens and runs. Never regenerate the files in format_1/."""

import importlib
import json
from operator import attrgetter
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

import core
from tests.app import assert_sound, shown, visit

FOLDER = Path(__file__).with_name("format_1")
LINKS = json.loads((FOLDER / "links.json").read_text(encoding="utf-8"))
NAMES = json.loads((FOLDER / "names.json").read_text(encoding="utf-8"))


def files_in(folder):
    return pytest.mark.parametrize(
        "path", sorted((FOLDER / folder).iterdir()), ids=lambda p: p.stem
    )


def assert_opens_whole(app):
    page = shown(app)
    assert page.sentence and not page.problems
    assert not page.view.notices
    assert_sound(app)


@pytest.mark.parametrize("title", LINKS)
def test_link(title):
    link = urlsplit(LINKS[title])
    values = dict(parse_qsl(link.query, keep_blank_values=True))
    assert_opens_whole(visit(link.path.strip("/"), values))


@files_in("analyses")
def test_analysis_file_with_an_upload(path):
    app = visit("home")
    app.file_uploader[0].set_value((path.name, path.read_bytes(), "application/json")).run()
    assert_opens_whole(app)
    assert shown(app).stem == path.stem and shown(app).used_files


@files_in("scripts")
def test_script(path, capsys):
    exec(path.read_text(encoding="utf-8"), {})
    assert " = " in capsys.readouterr().out


@pytest.mark.parametrize("module", NAMES)
def test_names_that_the_manual_showed_or_a_script_imported(module):
    found = importlib.import_module(module)
    assert not [name for name in NAMES[module] if not hasattr(found, name)]


@pytest.mark.parametrize(
    "name",
    [
        "DESIGN_CRITERIA",
        "LOSSES",
        "Loss",
        "CompleteRows.take",
        "DecisionTable.with_probability",
        "GroupRanks.pick",
        "density.Sample.logarithms",
        "quadrature.MethodErrors.average",
        "tables.Reading.all_numbers",
        "tables.Reading.labels",
        "tables.Reading.numbers",
    ],
)
def test_catalogues_that_the_manual_named_and_methods_that_a_script_could_call(name):
    assert attrgetter(name)(core)
