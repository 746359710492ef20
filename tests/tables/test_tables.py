"""Text as people save, paste and type it gives the clean table, or a message that helps."""

import csv
import io
import math

import numpy as np
import pytest

from core import InputError
from core.examples import DATA_SETS, read_example
from core.tables import columns, grid, read_source, read_table
from core.tables.cells import values
from core.tables.shapes import read_cells
from ui.parts.blocks import Table

NAN = None
TENTHS = range(500, 780, 7)


def cells(source, **options):
    frame = read_source(source, **options).frame
    return {name: [NAN if cell != cell else cell for cell in frame[name]] for name in frame}


ARMS = {"arm": ["A", "B b", "C"], "n": [7, 1200, 30], "rate": [0.5, -1.25, 3]}
CLEAN = "arm,n,rate\nA,7,0.5\nB b,1200,-1.25\nC,30,3\n"
SAME_ARMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'arm,n,rate\nA,7,"0,5"\nB b,1200,"-1,25"\nC,30,3',
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "thousands points": "arm;n;rate\nA;7;0,5\nB b;1.200;-1,25\nC;30;3",
    "thousands spaces": "arm;n;rate\nA;7;0,5\nB b;1\u202f200;-1,25\nC;30;3",
    "thousands apostrophes": CLEAN.replace("1200", "1’200"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": "\n".join('"' + line.replace(",", '", "') + '"' for line in CLEAN.split("\n")),
    "title": "Trial of 2024, final\n\n" + CLEAN,
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "details": "Exported,2024-01-05\nRows,3\n\n" + CLEAN,
    "details without a gap": "Exported: 2024-01-05\nRows,3\n" + CLEAN,
    "group names": ",Counts,\n" + CLEAN,
    "units": CLEAN.replace("rate\n", "rate\n,(count),(%)\n"),
    "no units": CLEAN.replace("rate\n", "rate\n,-,-\n"),
    "trailing minus": CLEAN.replace("-1.25", "1.25-"),
    "comments": "# made up, by hand\n" + CLEAN.replace("C,", "# checked, twice, 3, 4\nC,"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("5\n", "5,\n"),
    "total": CLEAN + "Total,1237,\n",
    "unlabelled total": CLEAN + ",1237,2.25\n",
    "total first": CLEAN.replace("A,", "Total,1237,\nA,"),
    "footnotes": CLEAN + "\nSource: made up, 2024\nAll rights reserved\n",
    "header again": CLEAN.replace("C,", "arm,n,rate\nC,"),
    "unicode minus": CLEAN.replace("-", "−"),
    "wide digits": CLEAN.replace("30", "３０"),
    "percent": "arm,n,rate\nA,7,50%\nB b,1200,-125 %\nC,30,300%",
    "money": "arm,n,rate\nA,7,$0.50\nB b,1200,($1.25)\nC,30,$3.00",
    "fence": f"```csv\n{CLEAN}```\n",
    "aligned": "arm      n   rate\nA        7    0.5\nB b   1200  -1.25\nC       30      3",
    "spaced title": 'Arms of the 2024 trial\narm n rate\nA 7 .5\n"B b" 1200 -1.25\nC 30 3',
    "quoted and spaced": 'arm n rate\nA 7 0.5\n"B b" 1200 -1.25\nC 30 3',
    "typed with spaces": "arm n rate\nA 7 0.5\nB b 1200 -1.25\nC 30 3",
    "aligned with tabs": "arm\t\tn\trate\nA\t\t7\t0.5\nB b\t1200\t-1.25\nC\t\t30\t3",
    "from a web page": CLEAN.replace(",", "\xa0\xa0").replace(" ", "\xa0").replace("1200", " 1200"),
    "markdown": "| arm | n | rate |\n|---|--:|---|\n|A|7|0.5|\n| B b | 1200 | -1.25 |\n|C|30|3|",
}


@pytest.mark.parametrize("form", SAME_ARMS)
def test_each_form_gives_the_clean_table(form):
    assert cells(SAME_ARMS[form]) == ARMS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    raw = "Größe (µm);Café\r\n1,5;é\r\n2,25;€\r\n".encode(encoding)
    assert cells(raw) == {"Größe (µm)": [1.5, 2.25], "Café": ["é", "€"]}


@pytest.mark.parametrize("name", ["°C", "€", "µ", "−", "±", "²", "é", "名前", "🙂", "Вес", "θ"])
def test_a_lone_symbol_among_numbers_is_decoded(name):
    for encoding in ["utf-8", "utf-8-sig", "utf-16"] + ["cp1252"] * (name in "°C€µ±²é"):
        for before in ("", "x "):
            text = f"{before}{name}z\n3.6\n1.8"
            assert cells(text.encode(encoding)) == {f"{before}{name}z": [3.6, 1.8]}
    assert cells("x\n3.6\n−1.8".encode()) == {"x": [3.6, -1.8]}


@pytest.mark.parametrize(
    "text",
    [
        "2.1, 2.8, 3", "2.1 2.8  3", "2.1,2.8,3", "2.1;2.8;3", "2,1; 2,8; 3", "2,1 2,8 3",
        "2,1, 2,8, 3", "2.1\t2.8\t3\n", "[2.1, 2.8, 3]", "x <- c(2.1, 2.8,\n 3)", "[1] 2.1 2.8 3.0",
        "array([2.1, 2.8, 3. ])", "x: 2.1, 2.8, 3", "x\n2.1, 2.8, 3", "2.1, 2.8,\n3",
        "2.1\n2.8\n3",
        "2.1,\n2.8,\n3,\n", "2,1\n2,8\n3", "x\n2,1\n2,8\n3,0", '"2,1"\n"2,8"\n"3,0"',
        "2.1, 2.8, 3,",
        "length, mm\n2,1\n2,8\n3", "Some lengths\nvalue\n2.1\n2.8\n3", " 2.1 \n\n 2.8\n3\xa0\n",
        "x\nmm\n2.1\n2.8\n3", "x\n2.1\n2.8\n3\nTotal 7.9", "x\n2,1\n2,8\n3\nSumme: 7,9",
        "2.1\t\n2.8\t\n3\t", "# x\n2.1\n2.8\n3", "(2.1, 2.8, 3)", "21/10, 14/5, 3",
        "x;\n2,1;\n2,8;\n3;",
    ],
)  # fmt: skip
def test_one_column_however_it_is_typed(text):
    assert list(cells(text).values()) == [[2.1, 2.8, 3]]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a,b\n1,5\n2,6", [[1, 2], [5, 6]]),
        ("1, 5\n2, 6", [[1, 2], [5, 6]]),
        ("7,20\n9,100\n1,8", [[7, 9, 1], [20, 100, 8]]),
        ("1,5 2,5\n3,5 4,5", [[1.5, 3.5], [2.5, 4.5]]),
        ("1,5;2,5\n3,5;4,5", [[1.5, 3.5], [2.5, 4.5]]),
        ("1,05\n2,50", [[1.05, 2.5]]),
        ("1,234.5\n987.25\n1,000,000", [[1234.5, 987.25, 1e6]]),
        ("x\n1.234,5\n987,25", [[1234.5, 987.25]]),
        ("x\n1 234\n12 345", [[1234, 12345]]),
        ("x y\n1 234\n12 345", [[1, 12], [234, 345]]),
        ("x\n1.234\n2.345", [[1.234, 2.345]]),
        ("x\n950\n1,200\n2,345", [[950, 1200, 2345]]),
        ("k;x\na;950\nb;1.200", [["a", "b"], [950, 1200]]),
        ("x\n1,234\n0,345", [[1.234, 0.345]]),
        ("a;b\n1.5;2,5\n3.5;4,25", [[1.5, 3.5], [2.5, 4.25]]),
        ("name value\nA 1,5\nB 2,5", [["A", "B"], [1.5, 2.5]]),
        ("name,value\nPlan 1,5\nPlan 2,7", [["Plan 1", "Plan 2"], [5, 7]]),
        ("A,7,20\nB,9,30", [["A", "B"], [7, 9], [20, 30]]),
        ("A,7,20", [["A"], [7], [20]]),
        ("x,y\n1,2", [[1], [2]]),
        ("x y\n1 2", [[1], [2]]),
        ("5", [[5]]),
        ('rule,is lower\nMLE,"0 to 6, 8 to 14"', [["MLE"], ["0 to 6, 8 to 14"]]),
        ("# of hits,n\n1,2\n3,4", [[1, 3], [2, 4]]),
        ("k,n\nA,5\nB,6\nC,1\nMean,4", [["A", "B", "C"], [5, 6, 1]]),
        ("k,p,n\nnone,1,0\nsome,1,4\nall,2,9", [["none", "some", "all"], [1, 1, 2], [0, 4, 9]]),
        (
            "land,code,2019,2020\nAruba,AW,1.5,2\nPeru,PE,3,4",
            [["Aruba", "Peru"], ["AW", "PE"], [1.5, 3], [2, 4]],
        ),
        ("1  2\n" * 150 + "1 22", [[1] * 151, [2] * 150 + [22]]),
        ("My sample\n1 2 3", [[1, 2, 3]]),
        ("1, 2, 3\n4, 5", [[1, 2, 3, 4, 5]]),
        ("0,5\n0,25", [[0.5, 0.25]]),
        ("x\n$1,234\n$2,345", [[1234, 2345]]),
        ('k,pay\na,"45,000"\nb,"52,512"', [["a", "b"], [45000, 52512]]),
        ("a;b\n1,234;2,345\n3,456;4,567", [[1.234, 3.456], [2.345, 4.567]]),
        ('x\n"9,172"\n"19,350"', [[9172, 19350]]),
        ("x\nR$ 5,50\nR$ 1.006,10", [[5.5, 1006.1]]),
        ("k,x\na, $-   \nb, $   5.50 \nc,- €", [["a", "b", "c"], [0, 5.5, 0]]),
        ("5,5 kg\n6,25 kg\n7 kg", [[5.5, 6.25, 7], ["kg"] * 3]),
        ("Gewicht, kg\n70,5\n80,1", [[70.5, 80.1]]),
        ("x y\n1 2.5 3\n2 3.5 4\n3 1 1", [[1, 2, 3], [2.5, 3.5, 1], [3, 4, 1]]),
        ("\n".join(f"{n},7" for n in range(1, 10)), [[*range(1, 10)], [7] * 9]),
        ("\n".join(f"{n // 10},{n % 10}" for n in TENTHS), [[n / 10 for n in TENTHS]]),
        ("yes\nno\nyes", [["yes", "no", "yes"]]),
        ("Total,x\n1,2\n3,4", [[1, 3], [2, 4]]),
        ("rain sun\ngo 1 2\nnone 5 0", [["go", "none"], [1, 5], [2, 0]]),
        ("1 2 3 4 5\n6 7", [[1, 2, 3, 4, 5, 6, 7]]),
        ("a,b\nlow,x\nhigh,y", [["low", "high"], ["x", "y"]]),
        ("ok,n\nTRUE,1\nFALSE,2", [["TRUE", "FALSE"], [1, 2]]),
        ("x\nNA\n1\nn/a\n-\n#N/A\n NULL \n2", [[NAN, 1, NAN, NAN, NAN, NAN, 2]]),
        ("NA\n1\n2", [[NAN, 1, 2]]),
        ("a,b\n1\n2,3\n,4", [[1, 2, NAN], [NAN, 3, 4]]),
        ("k,n\n#1,5\n#two,6", [["#1", "#two"], [5, 6]]),
        ('k,n\n5" pipe,5\n"a\n\nb",6', [['5" pipe', "a\n\nb"], [5, 6]]),
        ("k,n\nA,5\nTotal Recall,6", [["A", "Total Recall"], [5, 6]]),
        ("k,n\nA,5\nB,6\nC,1\nMean,9", [["A", "B", "C", "Mean"], [5, 6, 1, 9]]),
        ("k,n\nA,5\nB c,", [["A", "B c"], [5, NAN]]),
    ],
)
def test_forms_that_look_alike(text, columns):
    assert list(cells(text).values()) == columns


@pytest.mark.parametrize(
    "text",
    [
        ",0,3,5\nlow,1,2,3\nhigh,4,5,6",
        "\t0\t3\t5\nlow\t1\t2\t3\nhigh\t4\t5\t6",
        "0\t3\t5\nlow\t1\t2\t3\nhigh\t4\t5\t6",
        "      0  3  5\nlow   1  2  3\nhigh  4  5  6",
        "action,0,3,5\nlow,1,2,3\nhigh,4,5,6",
        "bake,0,3,5\n10,1,2,3\n20,4,5,6",
        "Losses\n\n,0,3,5\n10,1,2,3\n20,4,5,6",
        ",Demand,,\n,0,3,5\n10,1,2,3\n20,4,5,6",
    ],
)
def test_numbers_as_names(text):
    assert list(cells(text).items())[1:] == [("0", [1, 4]), ("3", [2, 5]), ("5", [3, 6])]


@pytest.mark.parametrize(
    "text", [",x\n0,3.6\n1,1.8", '"","x"\n"1",3.6\n"2",1.8', "   x\n1 3.6\n2 1.8"]
)
def test_row_numbers_from_r_and_pandas_are_not_the_data(text):
    reading = read_source(text)
    assert reading.numeric_names == ["x"] and reading.numbers("x").tolist() == [3.6, 1.8]


def test_the_header_can_be_named_or_denied():
    text = "Title\nplan,0,3\nlow,1,2\nhigh,4,5"
    assert list(cells(text, header=2)) == ["plan", "0", "3"]
    assert cells(",1,2\n3,4,5", header=0)["column 1"] == [NAN, 3]
    with pytest.raises(InputError, match="header: line 9"):
        read_source(text, header=9)


@pytest.mark.parametrize(
    ("text", "field", "words", "readings"),
    [
        ("x\n5\n1,234", "decimal", "line 3 holds '1,234'", {".": [5, 1234], ",": [5, 1.234]}),
        ("1,234\n2,345", "decimal", "line 1", {".": [1234, 2345], ",": [1.234, 2.345]}),
        ("x;k\n1,500;a", "decimal", "line 2 holds '1,500'", {".": [1500], ",": [1.5]}),
        ("x;k\n1.234;a", "decimal", "line 2 holds '1.234'", {".": [1.234], ",": [1234]}),
        ("x\n18\n1.700", "decimal", "line 3 holds '1.700'", {".": [18, 1.7], ",": [18, 1700]}),
        ("\n1,5\n2,6", "separator", "line 2 holds '1,5'", {"none": [1.5, 2.6], ",": [1, 2]}),
        ("1 234\n2 345", "separator", "line 1", {"none": [1234, 2345], " ": [1, 2]}),
    ],
)  # fmt: skip
def test_an_ambiguous_form_names_the_line_the_value_and_the_option(text, field, words, readings):
    with pytest.raises(InputError, match=words) as raised:
        read_source(text)
    assert raised.value.field == field and field in raised.value.cause
    for option, first_column in readings.items():
        assert next(iter(cells(text, **{field: option}).values())) == first_column


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x\n1\n\n# no\nabc\n3", "line 5 holds 'abc'"),
        ("x\nabc\n1\n3", "line 2 holds 'abc'"),
        ("1\n2\nabc", "line 3 holds 'abc'"),
        ("1, 2, abc, 4", "value 3 holds 'abc'"),
        ("Height\n<0.5\n1\n3", "line 2 holds '<0.5'"),
        ("x\n1,5\nca. 2,5\n3,5", "line 3 holds 'ca. 2,5'"),
        ("x\n1.5\n2,5\n3.5", "line 3 holds '2,5', which is not a number with a decimal point"),
        ("x\n5%\n7\n8%", "line 3 holds '7', among percentages"),
        ("x\n1\n10²\n3", "line 3 holds '10²'"),
        ('k,x\n"a\nb",1\nc,?!\nd,2', "line 4 holds '\\?!'"),
        ("k,x\na,abc\nb,1\nc,2", "line 2 holds 'abc'"),
    ],
)
def test_text_among_numbers_is_kept_and_pointed_out(text, words):
    reading = read_source(text)
    assert reading.numeric_names == reading.names[-1:]
    with pytest.raises(InputError, match=words):
        reading.numbers(reading.names[-1])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (b"", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        ("k,n\nA,1\nB, b,2\nC,3", "line 3 has 3 cells where the table has 2"),
        ("k,n\n" + "A,1\n" * 300 + "B,2,3", "line 302 has 3 cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9", "line 3 has 2 cells"),
        ('k,n\nA,1\n"B,2\nC,3', "line 3 opens a quote"),
        ('k,n\nA,1\n"B,2\n"C",3\nD,4', "line 3 opens a quote"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x01\x02", "not text"),
        ('[{"x": 1}]', "JSON"),
    ],
)
def test_what_is_no_table_is_refused(source, words):
    with pytest.raises(InputError, match=words):
        read_source(source)


def test_labels_stay_as_written():
    reading = read_source("id,land,dose,n,n\n007,NA,1.50,1,2\n012,None,1e3,3,4\n100,DE,,5,6")
    assert reading.names == ["id", "land", "dose", "n", "n (2)"]
    assert reading.labels("id") == reading.frame["id"].tolist() == ["007", "012", "100"]
    assert reading.numbers("id").tolist() == [7, 12, 100]
    assert reading.labels("land") == ["NA", "None", "DE"]
    assert reading.labels("dose") == ["1.50", "1e3", ""]
    assert reading.numeric_names == ["dose", "n", "n (2)"]


def test_the_notes_count_what_was_left_out():
    reading = read_source("Title\nk,x\na,5%\n\n,\n# c\nb,NA\nc,1%\nTotal,6%\n")
    assert reading.notes == (
        "Left out 1 line above the table: 'Title'.",
        "Left out 2 blank lines, 1 comment.",
        "Left out line 9 ('Total') as a total.",
        "In 'x', percentages were read as fractions (5% is 0.05).",
        "Found 1 missing value in 'x'.",
    )
    assert read_source(CLEAN + "\n\n").notes == ()


@pytest.mark.parametrize(("late", "value"), [("1.5", 1.5), ("1,5", 1.5), ("−2", -2), ("NA", NAN)])
def test_a_late_cell_decides_its_column(late, value, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_BYTES", 1)
    assert cells("x\n" + "12\n" * 9000 + late)["x"] == [12] * 9000 + [value]


def test_late_text_is_found_on_its_line(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_BYTES", 1)
    reading = read_source("x\n" + "1.0\n\n" * 5000 + "abc\n2\n")
    assert reading.labels("x") == ["1.0"] * 5000 + ["abc", "2"]
    with pytest.raises(InputError, match="line 10002 holds 'abc'"):
        reading.numbers("x")


ODD_LINES = [
    "a,NA,1", "a,1.5,2", " a ,1, 2", '"a, b",1,2', 'a, "1",2', "e\u0301\u200b,1,2", "'=a,1,2", ",,",
    "", "# c, 3, 4", "// c,3,4", "k,n,x", "a,n/a,2", "a,5%,2", "a,1,abc", "a,1", "NA,1,2", "a,,",
    '"a\nb",1,2', "a,1,1e3", "a,+1,2", "a,1,-inf", "---,---,---",
]  # fmt: skip


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize("form", ["g{0},{1},{2}", "{0:05d},{1},{2}", "g{0},yes,ü{1}"])
def test_the_quick_parser_agrees_with_the_careful_one(form, odd, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_BYTES", 1)
    half = "".join(form.format(row % 7, row % 2, row / 8) + "\n" for row in range(2500))
    text, parse_plain, quick_blocks = f"k,n,x\n{half}{odd}\n{half}", columns.parse_plain, []

    def counted(*arguments):
        quick_blocks.append(parse_plain(*arguments))
        return quick_blocks[-1]

    monkeypatch.setattr(columns, "parse_plain", counted)
    quick = read_source(text)
    monkeypatch.setattr(columns, "parse_plain", lambda *arguments: None)
    careful = read_source(text)
    assert any(block is not None for block in quick_blocks)
    assert quick.frame.equals(careful.frame) and quick.notes == careful.notes


@pytest.mark.parametrize("mark", ".,")
def test_floats_come_back_exactly(mark):
    rng = np.random.default_rng(1)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-320, 300, 3000)
    text = "x\n" + "\n".join(map(repr, values.tolist())).replace(".", mark)
    assert np.array_equal(read_source(text).numbers("x"), values)
    assert np.array_equal(read_source(text.replace("-", "−")).numbers("x"), values)
    assert cells("n\n9007199254740993\n1")["n"] == [2**53 + 1, 1]
    assert cells("n\n1\n-inf\n99999999999999999999")["n"] == [1, -math.inf, 1e20]


def test_our_own_downloads_read_back():
    columns = {
        "=name": ["=1+1", "+a", "-b", "@c", 'say "d", e', "<b>f</b>", "'g", "é;\th"],
        "-x": [0.1 + 0.2, -1e-300, 1.234, 4, 5, 6, 7, None],
    }
    assert cells(Table("t", columns).to_csv()) == columns


def test_random_tables_survive_random_dialects():
    rng = np.random.default_rng(2)
    words = ["north", "São Paulo", "a, b", "x;y", 'the "best"', "Plan 2", "d'Arc"]
    for _ in range(150):
        rows, separator = rng.integers(2, 30), rng.choice([",", ";", "\t"])
        mark = rng.choice([".", ","])
        makers = [
            lambda n: rng.choice(words, n),
            lambda n: rng.integers(-50, 5000, n),
            lambda n: rng.normal(0, 100, n).round(2),
        ]
        kinds = [2, *rng.integers(0, 3, rng.integers(0, 4))]
        table = {f"v {j}": makers[k](rows).tolist() for j, k in enumerate(rng.permutation(kinds))}
        text = io.StringIO()
        text.write(rng.choice(["", "Made-up data, 2024\n\n", "# note\n"]))
        writer = csv.writer(text, delimiter=separator, quoting=int(rng.integers(2)))
        writer.writerow(table)
        for row in zip(*table.values(), strict=True):
            writer.writerow([str(cell).replace(".", mark) for cell in row])
        raw = text.getvalue().encode(rng.choice(["utf-8", "utf-16", "cp1252"]))
        assert cells(raw) == table, text.getvalue()


def test_any_text_gives_a_table_or_a_message():
    rng = np.random.default_rng(3)
    pieces = [*"\n\n\n\n,,;\t|  \"'#.-%([)]a\xa0\r", "1", "23", "4.5", "NA", "Total", "x=", "  "]
    for _ in range(1500):
        text = "".join(rng.choice(pieces, rng.integers(1, 25)))
        try:
            reading = read_source(text)
        except InputError:
            continue
        assert reading.frame.shape == (reading.rows, len(reading.names)), repr(text)
        assert len(reading.labels(reading.names[0])) == reading.rows, repr(text)


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "arms.txt"
    path.write_text(CLEAN)
    for given in (path, str(path), io.BytesIO(CLEAN.encode()), io.StringIO(CLEAN)):
        assert read_table(given).to_dict("list") == ARMS
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", DATA_SETS)
def test_examples_read_cleanly(name):
    reading = read_example(name)
    assert reading.has_header and reading.numeric_names
    assert all(note.startswith("Found") and "missing" in note for note in reading.notes)


@pytest.mark.parametrize(
    "form",
    ["{:.2f}%", "${:,.2f}", "(£{:,.0f})", "{:.3f} €", "−{:.17g}", "{:.3E}", "{:.0f}/7", "{:_.1f}"],
)
def test_cells_read_by_their_shape_are_as_read_one_by_one(form):
    sizes = np.random.default_rng(0).lognormal(3, 5, 500)
    texts = [form.format(size).replace("_", "’") for size in sizes] + ["-inf", "３0", "0,00"]
    texts = [text for text in texts if values(text) != (None, None)]
    read, singly = read_cells(texts), np.array([values(text) for text in texts], float).T
    assert np.array_equal(read.numbers, singly, equal_nan=True)
    assert np.array_equal(read.valid, ~np.isnan(singly))
