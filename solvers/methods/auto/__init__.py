"""The certified solvers behind `solver=auto`, which choose and switch methods as they go."""
