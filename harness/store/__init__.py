"""Writing the results folder. `harness.results` reads it."""
