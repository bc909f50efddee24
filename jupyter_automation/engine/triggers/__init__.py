"""What makes an occurrence: slots, events and files."""
