"""The frame that every page runs in. Topics import from here, and not from the modules inside."""

from ui.shell.examples import Example
from ui.shell.grid import rows_of, separator_of, text_of
from ui.shell.lessons.lesson import SHIPPED as LESSONS
from ui.shell.lessons.player import open_lesson
from ui.shell.links import Upload, link_to
from ui.shell.menu import TOPICS, Entry
from ui.shell.navigation import enter, open_page, serve
from ui.shell.page import Page
from ui.shell.sharing import open_analysis
from ui.shell.sliders import Mark

__all__ = [
    "LESSONS",
    "TOPICS",
    "Entry",
    "Example",
    "Mark",
    "Page",
    "Upload",
    "enter",
    "link_to",
    "open_analysis",
    "open_lesson",
    "open_page",
    "rows_of",
    "separator_of",
    "serve",
    "text_of",
]
