"""Run a page's script on a Page: for the screen, or unseen for a frame of a drag."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import CodeType

from ui.shell.page import Page

_FAULT = "Riskscope failed on these entries, through a fault of its own. They have been kept."

# None outside the shell, and a page's own Page inside it. The home page has none.
RUNNING: ContextVar[list[Page] | None] = ContextVar("running", default=None)


def run_script(pages: list[Page], script: Callable[[], None]) -> None:
    token = RUNNING.set(pages)
    try:
        script()
    finally:
        RUNNING.reset(token)


def run_page(page: Page, script: Callable[[], None]) -> None:
    """A host may have turned tracebacks on, and the entries must outlive a fault of ours."""
    try:
        page.guarded(lambda: run_script([page], script))
    except Exception as fault:
        logging.getLogger(__name__).exception("The page %s failed", page.stem)
        page.fault, page.stopped = fault, True
        page.problems.append(_FAULT)
        page.output.error(_FAULT)


def run_unseen(page: Page) -> None:
    run_page(page, lambda: exec(_code(page.entry.path), {}))


@cache
def _code(path: Path) -> CodeType:
    return compile(path.read_bytes(), path, "exec")
