"""Kernels, their signatures and their arguments."""
