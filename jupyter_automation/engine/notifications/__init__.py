"""Messages about automations."""
