"""Methods that change one variable, or one block, at a step."""
