"""Keeps the OpenMP runtimes of torch, FAISS and LightGBM from stalling, or crashing on macOS."""

import os
import sys


def make_openmp_safe() -> None:
    """Call this before any of the three is imported. Child processes inherit the settings."""
    # A thread that spins while it waits makes training nine times slower once a core is busy.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # OpenBLAS's own threads spin too, on a core that another of our processes needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if sys.platform == "darwin":
        # Each brings its own libomp. The second to start aborts unless duplicates are allowed, and
        # one's worker threads then crash in the other's code. One thread has no such workers.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
