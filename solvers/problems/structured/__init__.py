"""Risks that range over exponentially many labelings: the F1 loss, and chains."""
