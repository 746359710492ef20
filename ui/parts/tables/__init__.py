"""A visitor's table: where it comes from, how it is read, and which column is which."""
