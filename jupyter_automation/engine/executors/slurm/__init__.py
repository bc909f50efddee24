"""Slurm clusters, through Slurm's own commands and a shared file system."""
