"""What a design will tell: efficiency, power, aliases and simulated losses."""
