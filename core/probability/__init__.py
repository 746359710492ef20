"""What the topics share: distributions, models, losses, tails, quadrature and roots."""
