"""`workflow.start`: a graph of steps, as its files are saved or as it was published."""
