"""Methods that step on a random sample of the rows."""
