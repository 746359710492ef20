"""What the pages share."""

import os

# Visitors already run side by side, and idle BLAS threads spin on the cores that they need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
