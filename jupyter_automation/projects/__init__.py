"""What a run takes from its project: a commit, an environment and its variables."""
