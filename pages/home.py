"""What each page answers, with a way into its worked example."""

from itertools import groupby

import streamlit as st

from ui.shell import enter
from ui.shell.links import VERSION
from ui.shell.menu import TOPICS
from ui.shell.sharing import open_analysis

enter("home")
st.title("Riskscope", anchor=False)
st.markdown(
    "Which estimator, which prior, which bandwidth, which experiment? Each page answers one "
    "question, opens on a worked example and takes your own numbers."
)

row = st.container(horizontal=True, key="topics")
for group, entries in groupby(TOPICS, lambda entry: entry.group):
    column = row.container(gap="xsmall")
    column.subheader(group, anchor=False)
    for entry in entries:
        card = column.container(border=True, gap="xsmall")
        card.markdown(f"**{entry.question}**")
        card.caption(entry.summary)
        # A link with no values opens the example, whatever the visitor last set on that page.
        link = {"v": VERSION}
        card.page_link(
            entry.path, label=entry.example, icon=":material/arrow_forward:", query_params=link
        )

open_analysis()
