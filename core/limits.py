"""Limits on what carries data. Each package's limits.py has its own; docs/limits.md lists all."""

FILE_BYTES = 210 * 2**20
KEPT_FILE_BYTES = 50 * 2**20  # by the visitor's browser, for a reload or a new session
PASTED_CHARACTERS = 2_000_000  # the browser sends a box's text back with every request
LINK_CHARACTERS = 8_000
SAVED_VALUES = 500  # in a link or an analysis file
