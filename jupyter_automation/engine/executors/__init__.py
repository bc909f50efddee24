"""The places where workers run."""
