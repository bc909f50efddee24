"""Numbered steps from one schema to the next. A released one is never edited."""
