"""Markup that a worker writes into a notebook, and the server reads back."""

# No formula reaches across an element, so this is a dollar sign in every viewer.
DOLLAR = "&#36;<span></span>"
