"""Source that is sent to a kernel before the first cell, in the kernel's own language."""
