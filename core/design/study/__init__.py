"""An experiment as its owner describes it: factors, terms, region and prior."""
