"""The mathematics: problems, and one subpackage for each family of methods."""
