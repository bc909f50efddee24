"""Source that is sent to a kernel, in the kernel's own language."""
