"""Keeps numerical libraries to one thread."""

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
"""A judge's environment, set before numpy loads: sums then have one order, and the process is safe to fork."""
