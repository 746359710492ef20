"""What the data support: modes, a confidence band, significant slopes, differences of groups."""
