"""Recall: ranked search over the notes."""

import os

# Read when numpy is first imported. On matrices this small, more threads only spin and burn CPU.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
