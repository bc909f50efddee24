"""An occurrence's way from the queue to its ending."""
