"""What each page answers, with its picture and a way into its worked example."""

import html
from itertools import groupby

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import ui  # noqa: F401 (loads the library once, whichever visitor comes first)
from ui.parts.glossary import DEFINITIONS
from ui.shell import LESSONS, TOPICS, Entry, enter, link_to, open_analysis, open_lesson

PICTURES = "component/ui.shell.browser.assets/pictures"


def card(row: DeltaGenerator, entry: Entry) -> None:
    place = row.container(border=True, gap="xxsmall", height="stretch", key=f"card-{entry.stem}")
    place.html(
        f'<img src="{PICTURES}/{entry.stem}.webp" alt="" loading="lazy">'
        f"<h3>{html.escape(entry.textbook)}</h3>"
        f"<p>{html.escape(entry.question)} <span>{html.escape(entry.summary)}</span></p>"
    )
    # A link with no values opens the example, whatever the visitor last set on that page.
    link = link_to({})
    place.page_link(
        entry.path, label=entry.example, icon=":material/arrow_forward:", query_params=link
    )
    if entry.stem in LESSONS:
        label = f"Lesson in {len(LESSONS[entry.stem].steps)} steps"
        lesson = {"lesson": entry.stem}
        place.page_link(entry.path, label=label, icon=":material/school:", query_params=lesson)


enter("home")
st.title("Riskscope", anchor=False)
intro = st.container(horizontal=True, vertical_alignment="center")
intro.markdown(
    "Which estimator, which prior, which bandwidth, which experiment? Each page answers one "
    "question. It opens on a worked example, follows your sliders and takes your own data.",
    width="stretch",
)
intro.container(key="start", width="content").page_link(
    TOPICS[0].path,
    label="New here? Take the first lesson",
    icon=":material/school:",
    query_params={"lesson": TOPICS[0].stem},
)

first = st.container(key="group-first", gap="xsmall")
first.header("Start here", anchor=False)
row = first.container(horizontal=True)
for entry in TOPICS:
    if entry.leads:
        card(row, entry)

groups = st.container(horizontal=True, key="groups")
for title, entries in groupby((e for e in TOPICS if not e.leads), lambda entry: entry.group):
    group = groups.container(key=f"group-{title}", gap="xsmall", width="content")
    has_a_leader = any(entry.leads and entry.group == title for entry in TOPICS)
    group.header(f"More on {title.lower()}" if has_a_leader else title, anchor=False)
    row = group.container(horizontal=True)
    for entry in entries:
        card(row, entry)

for column, uploader in zip(st.columns(2), (open_analysis, open_lesson), strict=True):
    with column:
        uploader()

terms = "".join(
    f"<div><dt>{html.escape(term)}</dt><dd>{html.escape(DEFINITIONS[term])}</dd></div>"
    for term in sorted(DEFINITIONS, key=str.casefold)
)
st.expander("Glossary").html(f'<dl class="rs-glossary">{terms}</dl>')
