"""Writes a page's calls as the Python script that an analyst would have written."""
