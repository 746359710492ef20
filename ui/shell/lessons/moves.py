"""The two moves that the player and the builder share."""

from ui.shell.lessons.lesson import LessonStep
from ui.shell.page import Page
from ui.shell.session import open_view, session, view_of


def show(step: LessonStep) -> None:
    """Load the step's view. Only a change of page ends this run."""
    if step.page != session().stem:
        open_view(step.page, step.saved())
    view = view_of(step.page)
    view.load(step.saved())
    view.touch()


def leave(page: Page) -> None:
    """Put the lesson or the builder away, and keep the view."""
    page.view.touch()
    session().carried = {}
