"""A role is filled by its heading or by elimination, and is otherwise left open."""

import pytest

from core.tables import GROUP_NAMES, TIME_NAMES, Role, assign_columns, read_source

RATES = [
    Role("x", "Successes", "count", ["success", "conversion", "click"], at_most="n"),
    Role("n", "Trials", "count", ["trials", "visitors", "sessions"]),
    Role("name", "Names", "label", GROUP_NAMES, "expected"),
]
CURVE = [Role("t", "Nodes", "time", TIME_NAMES), Role("y", "Values", "measurement", ["conc*"])]
SAMPLE = [Role("x", "Values", "measurement")]
SHOPS = " / ".join(f"{101 + row},{200 + row * 7 % 31},{row * 5 % 17}" for row in range(40))


def assigned(text, roles):
    found = assign_columns(read_source(text.replace(" / ", "\n")), roles)
    return found.open_role.key + "?" if found.open_role else list(found.columns.values())


@pytest.mark.parametrize(
    ("text", "roles", "columns"),
    [
        ("k,No. of Visitors,Bounces,totalConversions / A,900,400,30 / B,800,300,45", RATES,
         ["totalConversions", "No. of Visitors", "k"]),
        ("clicks,conversions / 90,3 / 80,5", RATES, ["conversions", "clicks", None]),
        (f"Filiale,Besucher,Käufe / {SHOPS}", RATES, ["Käufe", "Besucher", "Filiale"]),
        ("user_id,a,b / 7,90,3 / 4,80,5", RATES, ["b", "a", "user_id"]),
        (",a,b / 0,90,3 / 1,80,5", RATES, ["b", "a", None]),
        ("A,90,3 / B,80,5", RATES, ["column 3", "column 2", "column 1"]),
        ("visitors,successes / 9,12 / 8,13", RATES, ["successes", "visitors", None]),
        ("visitors,clicks,conversions / 900,90,3 / 800,80,5", RATES, "x?"),
        ("visitors,Conversion (%) / 900,3 / 800,5", RATES, "x?"),
        ("group,mean,sd,visitors / A,50.2,5,30 / B,52.1,6,30", RATES, "x?"),
        ("year,clicks / 2020,9 / 2024,13", RATES, "n?"),
        ("a,b / 9,12 / 18,13", RATES, "x?"),
        ("u,v,clicks,trials / a,p,1,9 / a,q,2,9 / b,q,5,9", RATES, "name?"),
        ("Sample,Time (h),Plasma conc / 1,0,0 / 2,1,4.4 / 3,4,6.3", CURVE,
         ["Time (h)", "Plasma conc"]),
        ("b,a / 4,2026-03-01 / 6,2026-03-02", CURVE, ["a", "b"]),
        ("0.5, 4 / 0.1, 6 / 0.9, 2", CURVE, ["column 1", "column 2"]),
        ("0.5, 4, 1 / 0.1, 6, 7 / 0.9, 2, 3", CURVE, "t?"),
        ("a,b / 0.5,4 / 0.1,6 / 0.9,2", CURVE, "t?"),
        ("Sample,conc / 1,0 / 2,4.4 / 3,6.3", CURVE, "t?"),
        ("id,blank,kg / 31,,2.5 / 17,,4", SAMPLE, ["kg"]),
        ("face,rolls / 1,9 / 2,4 / 3,7", SAMPLE, "x?"),
        ("1 / 2 / 3", SAMPLE, ["column 1"]),
    ],
)  # fmt: skip
def test_a_role_is_named_or_forced_or_asked(text, roles, columns):
    assert assigned(text, roles) == columns


def test_a_wide_table_gets_its_question_without_trying_every_way():
    header = ",".join(f"v{column}" for column in range(300))
    roles = [Role(f"r{index}", "Factor", "measurement") for index in range(12)]
    assert assigned(f"{header} / {'1.5,' * 299}2 / {'2.5,' * 299}3", roles) == "r0?"
