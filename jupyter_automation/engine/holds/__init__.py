"""Kernels that are kept after a failure, to be mended and continued."""
