"""Decision tables and experiments from tables as people write them."""
