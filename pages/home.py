"""What each page answers, with a way into its worked example."""

from itertools import groupby

import streamlit as st

from ui.menu import TOPICS
from ui.sharing import open_analysis
from ui.shell import enter

enter("home")
st.title("Riskscope", anchor=False)
st.markdown(
    "Which estimator, which prior, which bandwidth, which experiment? Each page answers one "
    "question, opens on a worked example and takes your own numbers. Drag a slider, open the "
    "working, and share the link."
)

for group, entries in groupby(TOPICS, lambda entry: entry.group):
    st.subheader(group, anchor=False)
    row = st.container(horizontal=True)
    for entry in entries:
        card = row.container(border=True, width=310, height="stretch", gap="xsmall")
        card.markdown(f"**{entry.question}**\n\n{entry.summary}")
        card.page_link(entry.path, label=entry.example, icon=":material/arrow_forward:")

open_analysis()
