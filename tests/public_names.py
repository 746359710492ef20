"""What each public name owes its reader. `python -m tests.public_names [topic]` lists lapses."""

import dataclasses
import importlib
import inspect
import re
import sys
import typing
import warnings

from numpydoc.docscrape import NumpyDocString

import core
from core.results import Result
from docs.reference import TOPICS

PACKAGES = {topic: importlib.import_module(f"core.{topic}") for topic in TOPICS}


def public(topic):
    """The topic's functions and classes, by name."""
    values = {name: getattr(PACKAGES[topic], name) for name in PACKAGES[topic].__all__}
    return {n: v for n, v in values.items() if inspect.isroutine(v) or inspect.isclass(v)}


def own_docstring(value):
    """Not the signature that `dataclass` writes where a class has no docstring."""
    text = inspect.cleandoc(value.__doc__ or "")
    return "" if text.startswith(f"{value.__name__}(") else text


def described(value):
    """The parameters and fields that have an entry with some text, here or in a base class."""
    for owner in getattr(value, "__mro__", [value]):
        with warnings.catch_warnings(action="ignore"):
            sections = NumpyDocString(own_docstring(owner))
        for heading in ("Parameters", "Other Parameters", "Attributes"):
            for entry in sections[heading]:
                yield from re.findall(r"\w+", entry.name) if entry.desc else []


def needed(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif inspect.isclass(value) and not inspect.isfunction(value.__init__):
        names = []
    else:
        names = list(inspect.signature(value).parameters)
    return [name for name in names if not name.startswith("_")]


def docstring_lapses(topic):
    for name, value in public(topic).items():
        found = set(described(value))
        if not own_docstring(value):
            yield f"{name} has no docstring"
        elif missing := [item for item in needed(value) if item not in found]:
            yield f"{name} does not describe {', '.join(missing)}"


def printing_lapses(topic):
    """Dataclasses that functions return and that would print whole. Inputs print as their code."""
    inputs = [getattr(core, name) for name in core.__all__]
    functions = filter(inspect.isroutine, public(topic).values())
    returned = [inspect.signature(function).return_annotation for function in functions]
    results = {found for annotation in returned for found in classes_in(annotation)}
    for result in sorted(filter(dataclasses.is_dataclass, results), key=str):
        is_generated = hasattr(result.__repr__, "__wrapped__")
        if is_generated and not issubclass(result, Result) and result not in inputs:
            yield f"{result.__name__} is not a Result"


def classes_in(annotation):
    if inspect.isclass(annotation):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


if __name__ == "__main__":
    for topic in sys.argv[1:] or PACKAGES:
        lapses = [*docstring_lapses(topic), *printing_lapses(topic)]
        print(f"{topic}: {len(lapses)} to do", *lapses, sep="\n  ")
