"""From YAML files and overrides to the cells that they describe."""
