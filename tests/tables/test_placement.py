"""Where the table is: totals, given lines, stacked tables, and the headers of particular tools."""

import pytest

from core import InputError
from core.tables import read_source
from tests.app import asking, question, shown, visit

PAGES = "page,sold,seen / a,80,2000 / b,72,1200 / c,14,700 / d,23,300"
STACK = f'{PAGES} / ,189,4200 /  / By day / day,seen / 3/1/26,"1,400" / 3/2/26,950 / 3/3/26,900'


def read(text, **options):
    return read_source(text.replace(" / ", "\n"), **options)


@pytest.mark.parametrize(
    ("text", "rows", "doubtful"),
    [
        ("surgery,k,n / Partial,12,400 / Total,21,950", 2, 0),
        ("brand,k,n / Shell,12,400 / BP,9,380 / Esso,15,410 / Total,7,150", 4, 0),
        ("brand,k,n / Total,7,150 / Shell,12,400 / BP,9,380", 3, 0),
        (
            "op,h / Partial,2.1 / Total,3.4 / Partial,1.9 / Total,3.8 / Partial,2.4 / Total,3.1",
            6,
            0,
        ),
        ("k,n / a,5 / Subtotal,6 / b,9", 3, 0),
        (f"{PAGES} / Total,189,4200", 4, 0),
        (f"{PAGES} / All pages,189,4200", 4, 0),
        (f"{PAGES} / ,201,4750", 4, 0),
        (f"{PAGES} / ,20,475", 5, 0),
        (f"{PAGES} / Total,201,4750", 5, 1),
        (f"{PAGES} / Total,189,3900", 5, 1),
        (f"{PAGES} / 合计,189,4200", 5, 1),
        (f"{PAGES} / e,201,4750", 5, 0),
        (PAGES.replace(" / a", " / ,189,4200,Grand total / a"), 4, 0),
        ("k,n,rate / a,10,0.1 / b,30,0.5 / Total,40,0.4", 2, 0),
        ("k,n / a,5 / b,6 / Subtotal,11 / c,1 / d,2 / Subtotal,3 / Total,14", 4, 0),
        ("k,n / a,5 / b,6 / North total,11 / c,1 / d,2 / South total,3", 4, 0),
        ("shop,k,n / 101,1,5 / 102,2,6 / Total,3,11", 2, 0),
        ("x,y / 0,0 / 1,1 / 2,2 / 3,3", 4, 0),
    ],
)
def test_a_total_is_known_by_its_numbers(text, rows, doubtful):
    table = read(text)
    assert (table.rows, sum(not total.is_sure for total in table.totals)) == (rows, doubtful)
    assert read(text, totals="all").rows == rows - doubtful


def test_rows_keep_their_lines_and_labels_when_a_total_goes():
    table = read("k,n,id / Total,11, / a,5,1.50 / b,6,2")
    assert table.place(1, "k") == "line 4 ('b')" and table.labels("id") == ["1.50", "2"]
    assert read("k,n / Total,11 / a,5 / b,6", totals="none").rows == 3


def groups(text, **values):
    return visit(
        "groups", {"data.source": "paste", "data.text": text.replace(" / ", "\n")} | values
    )


@pytest.mark.parametrize(("answer", "count"), [("all", 4), ("sure", 5)])
def test_a_row_that_may_be_a_total_is_asked_about(answer, count):
    app = groups(f"{PAGES} / Total,201,4750")
    assert "line 6 ('Total')" in question(app) and not shown(app).sentence
    assert f"{count} groups" in shown(asking(app).set_value(answer).run()).sentence


def test_the_first_and_last_line_can_be_set():
    table = read(STACK, first_line=3, last_line=4, header=1)
    assert table.frame.to_dict("list") == {
        "page": ["b", "c"],
        "sold": [72, 14],
        "seen": [1200, 700],
    }
    assert table.place(0) == "line 3"
    assert read(STACK, first_line=9).numbers("seen").tolist() == [1400, 950, 900]
    assert "3 groups" in shown(groups(STACK, **{"data.last_line": "4"})).sentence
    for options in ({"first_line": 99}, {"first_line": 4, "last_line": 3}):
        with pytest.raises(InputError, match=list(options)[-1]):
            read(STACK, **options)


def test_stacked_tables_are_read_one_at_a_time():
    assert read(STACK).labels("page") == [*"abcd"] and len(read(STACK).stack) == 2
    assert read(STACK, table=2).numbers("seen").tolist() == [1400, 950, 900]
    assert read(f"{PAGES} /  / {PAGES}").rows == 8
    app = groups(f"North / {PAGES} /  / South / {PAGES} / e,1,9")
    assert "4 groups" in shown(app).sentence
    assert "5 groups" in shown(app.selectbox("groups.data.table").set_value("2").run()).sentence


def test_the_headers_of_qualtrics_r_and_plate_readers():
    ids = '"{""ImportId"":""a""}","{""ImportId"":""b""}"'
    survey = read(f"Progress,Q1 / Progress,How old are you? / {ids} / 100,23 / 100,35")
    assert survey.frame.to_dict("list") == {"Progress": [100, 100], "Q1": [23, 35]}
    from_r = read("age,fu / 1,61,12.5 / 2,72,3.5 / 3,55,20.1")
    assert from_r.numbers("age").tolist() == [61, 72, 55]
    plate = read("<>,1,2,3 / A,0.13,0.14,0.12 / B,0.15,0.13,0.14")
    assert plate.names == ["<>", "1", "2", "3"] and plate.stacked().rows == 6


def test_multiple_choices_are_not_decimals():
    choices = read('id,Q2 / a,"1,2" / b,3 / c,"1,3" / d,"2,4"')
    assert choices.frame["Q2"].tolist() == ["1,2", "3", "1,3", "2,4"]
    assert read('id,x / a,"1,2" / b,3 / c,"4,3" / d,"2,4"').frame["x"].tolist() == [
        1.2,
        3,
        4.3,
        2.4,
    ]
