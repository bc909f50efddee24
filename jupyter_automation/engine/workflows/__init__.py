"""The steps of an occurrence."""
