"""Writing a pack: an experiment's runs, with all of the user's own that it takes to run them again."""
