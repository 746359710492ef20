"""Riskscope's entry point: `streamlit run app.py`."""

import ui  # noqa: F401 (loads the library once, whichever visitor comes first)
from ui.shell import serve

serve()
