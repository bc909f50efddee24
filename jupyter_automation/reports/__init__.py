"""Draws an executed notebook: for the result pane, as a page, as a PDF and as a mail."""
