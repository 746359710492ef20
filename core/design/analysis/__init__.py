"""What the responses show, once the runs are made."""
