"""The `riskscope` command. Its arguments go to `streamlit run`.

It lies outside the shell, which can be imported only once Streamlit has found app.py.
"""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    # Streamlit reads the .streamlit/config.toml beside the script, which holds the safe defaults.
    app = Path(__file__).parents[1] / "app.py"
    cli.main(["run", str(app), *sys.argv[1:]], prog_name="riskscope")
