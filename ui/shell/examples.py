"""The picker of worked examples."""

from collections.abc import Mapping
from dataclasses import dataclass

from ui.shell import widgets
from ui.shell.entries import Entries
from ui.shell.links import Saved
from ui.shell.nowhere import on_screen


@dataclass(frozen=True)
class Example:
    """A worked example: the values, as a link holds them, that differ from the defaults."""

    label: str
    values: Mapping[str, str]


def pick_example(page: Entries, examples: Mapping[str, Example]) -> None:
    view, key = page.view, f"{page.stem}.example"

    def picked(name: str | None) -> None:
        view.touch()
        if name is not None:
            values = examples[name].values
            opened = ",".join(each.get("open", "") for each in (view.values, values))
            view.load(Saved({**values, "open": opened}))
            view.example, view.unread = name, set()

    if (linked := view.values.pop("example", "")) in examples:
        view.example = linked if set(view.values) <= {"open"} else None
        view.values = {**examples[linked].values, **view.values}
        view.unread.discard("example")
    elif view.untouched and view.example is None:
        view.example = next(iter(examples))
    slot = page.slot("example", "Example")
    if on_screen(slot):
        widgets.show(key, view.example)
    slot.selectbox(
        "Example",
        examples,
        index=None,
        format_func=lambda name: examples[name].label,
        placeholder="Your own numbers",
        key=key,
        on_change=widgets.on_change(key, picked),
    )
