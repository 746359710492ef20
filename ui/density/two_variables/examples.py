"""The worked examples of the page on two variables."""

from ui.shell import Example

_PENGUINS = {"data.source": "penguins"}
EXAMPLES = {
    "faithful": Example("Old Faithful: lengths and waits", {}),
    "rough": Example("Old Faithful, smoothed too little", {"width": "0.35"}),
    "penguins": Example("Penguins' bills, by species", _PENGUINS),
    "pooled": Example("Penguins' bills, all together", _PENGUINS | {"data.column.groups": ""}),
}
