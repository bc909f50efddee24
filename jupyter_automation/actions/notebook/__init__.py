"""`notebook.run`: a notebook as it is saved now."""
