"""Draws prose, with its mathematics and definitions, in a Streamlit container."""

from streamlit.delta_generator import DeltaGenerator

from ui.parts.text import to_html


def draw_html(place: DeltaGenerator, markup: str) -> None:
    """Our own HTML, on one line, in which users' text is already escaped.

    `st.html` would strip the MathML. Markdown passes a block that starts with <div> as it is.
    """
    place.markdown(f'<div class="rs-prose">{markup}</div>', unsafe_allow_html=True)


def say(place: DeltaGenerator, prose: str) -> None:
    draw_html(place, f"<p>{to_html(prose)}</p>")


def note(place: DeltaGenerator, prose: str) -> None:
    """Prose in small type."""
    place.caption(f'<div class="rs-prose"><p>{to_html(prose)}</p></div>', unsafe_allow_html=True)
