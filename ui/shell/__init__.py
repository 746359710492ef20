"""The frame that every page runs in. Topics import from here, and not from the modules inside."""

from ui.shell.controls import Mark
from ui.shell.links import Upload
from ui.shell.navigation import enter, open_page, serve
from ui.shell.page import Example, Page

__all__ = ["Example", "Mark", "Page", "Upload", "enter", "open_page", "serve"]
