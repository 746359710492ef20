"""Lessons: a list of views with notes. `lesson` stores them; `player` and `builder` draw them."""
