"""`user_tool.run`: a command, installed as an immutable revision."""
