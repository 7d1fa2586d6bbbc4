"""Methods that use the structure of a chain or of a clique tree."""
