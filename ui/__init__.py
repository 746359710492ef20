"""What the pages share."""

import os

# Visitors already run side by side, and idle BLAS threads spin on the cores that they need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# After that setting, since it loads NumPy, and before any part of it: see core/_one_copy.py.
import core  # noqa: F401
