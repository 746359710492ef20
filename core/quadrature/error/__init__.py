"""Integration methods judged before any data: average-case error, calibration, best nodes."""
