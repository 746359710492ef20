"""Read a paste or an upload, show what was read, and offer the choices that settle a doubt."""

from typing import TYPE_CHECKING, Any

from core.errors import InputError
from ui.parts.tables.questions import PREVIEW_COLUMNS, first_rows
from ui.parts.text import inert, literal, plural
from ui.shell import Page, Upload

if TYPE_CHECKING:
    from core.tables import Reading


# For each option of `read_source`, its choices: the value in a link, the label, and the argument.
Choices = dict[str, tuple[str, Any]]
_DECIMALS: Choices = {
    "point": ("Point: 1,234.5", "."),
    "comma": ("Comma: 1.234,5", ","),
}
_SEPARATORS: Choices = {
    "none": ("Nothing: it is one column", "none"),
    "comma": ("Commas", ","),
    "semicolon": ("Semicolons", ";"),
    "tab": ("Tabs", "\t"),
    "space": ("Spaces", " "),
    "gap": ("Two or more spaces", "  "),
    "bar": ("Bars", "|"),
}
_HEADERS: Choices = {"0": ("Nowhere", 0)} | {str(n): (f"On line {n}", n) for n in range(1, 51)}
OPTIONS = {
    "sheet": "Sheet",
    "decimal": "Decimal mark",
    "separator": "Columns are separated by",
    "header": "Column names",
}


def read_with_options(page: Page, name: str, content: str | Upload) -> "Reading":
    from core.tables import read_source  # pandas loads only for pages that read a table

    offered = _offered(page, content)
    page.context(f"{name} sheet", page.entered(f"{name}.sheet") or "", [f"{name}.header"])
    stored = {option: page.entered(f"{name}.{option}") or "" for option in offered}
    chosen = {o: offered[o][key][1] for o, key in stored.items() if key in offered[o]}
    in_sight = {option for option, key in stored.items() if key or option == "sheet"}
    try:
        reading = page.run("table", read_source, content, busy="Reading the table", **chosen)
    except InputError as error:
        asked = {error.field} & set(offered)
        in_sight |= asked | {o for o in ("separator", "decimal") if f" {o} to " in error.cause}
        _controls(page, name, offered, in_sight, "How to read it")
        if not asked:
            raise
        # The message ends with the option's name in Python, and here the control stands for that.
        doubt = error.cause.rpartition(". Set ")[0]
        cause = f"{doubt}. Choose how to read it" if doubt else error.cause
        raise InputError(f"{name}.{error.field}", cause) from None

    size = f"{plural(reading.rows, 'row')}, {plural(len(reading.names), 'column')}"
    _controls(page, name, offered, in_sight, f"What was read: {size}", reading)
    if reading.notes:
        # What was left out stays in sight when the data's own fold is closed.
        place = page.place if page.on_screen else page.notices
        place.caption(inert(" ".join(reading.notes)))
        page.inputs.append(("As read", " ".join([f"{size}.", *reading.notes])))
    page.check()
    return reading


def _offered(page: Page, content: str | Upload) -> dict[str, Choices]:
    from core.tables import sheet_names

    sheets = []
    if isinstance(content, Upload):
        sheets = page.cache.fetch(f"sheets {content.digest}", lambda: sheet_names(content.data), ())
    if not sheets:
        return {"separator": _SEPARATORS, "decimal": _DECIMALS, "header": _HEADERS}
    picker = {"sheet": {sheet: (sheet, sheet) for sheet in sheets}} if len(sheets) > 1 else {}
    return picker | {"decimal": _DECIMALS, "header": _HEADERS}


def _controls(
    page: Page,
    name: str,
    offered: dict[str, Choices],
    in_sight: set[str],
    title: str,
    reading: "Reading | None" = None,
) -> None:
    """The options in sight, then a fold with the preview and the others, filled once it is open."""

    def control(option: str) -> None:
        automatic = "Automatic"
        if option == "sheet" and reading and not page.entered(f"{name}.sheet"):
            automatic = f"{reading.sheet} (automatic)"
        labels = {"": automatic} | {key: label for key, (label, _) in offered[option].items()}
        page.choice(f"{name}.{option}", OPTIONS[option], labels)

    for option in offered:
        if option in in_sight:
            control(option)
    fold = page.place.expander(title, key=f"{page.stem}.{name}.read", on_change=page.view.touch)
    is_open = fold.open is True
    if is_open and reading:
        fold.html(first_rows(reading).to_html())
        fold.caption(_summary(reading))
    with page.within(fold):
        for option in offered:
            if option not in in_sight and (is_open or page.entered(f"{name}.{option}")):
                control(option)


def _summary(reading: "Reading") -> str:
    numeric = set(reading.numeric_names)
    text = [literal(name, 30) for name in reading.names if name not in numeric]
    parts = [f"Read as text: {', '.join(text[:5])}{'…' if len(text) > 5 else '.'}"] * bool(text)
    hidden = len(reading.names) - PREVIEW_COLUMNS
    parts += [f"Not shown: {plural(hidden, 'more column')}."] * (hidden > 0)
    return " ".join(parts) or "Every column was read as numbers."
