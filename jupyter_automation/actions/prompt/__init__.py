"""`prompt.run`: a conversation with a model, saved as a notebook."""
