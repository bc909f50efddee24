"""`serve` as a service of the operating system, which starts it at login."""
