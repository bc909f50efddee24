"""`jupyter automation check`: what can be told from the files alone, with no server."""
