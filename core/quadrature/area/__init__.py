"""The area under measured values: its posterior, the fitted prior and the curve behind it."""
