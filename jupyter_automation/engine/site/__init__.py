"""What the administrator of a site decides, as the engine keeps to it."""
