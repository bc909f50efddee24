"""Markup that a worker writes into a notebook, and the server reads back."""

import re

# No formula reaches across an element, so this is a dollar sign in every viewer.
DOLLAR = "&#36;<span></span>"
# Colours, moves of the cursor, links and titles.
TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00\x1b]"
)
