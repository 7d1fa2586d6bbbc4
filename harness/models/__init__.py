"""Models that outlive their process: the model file, and the commands `fit` and `predict`."""
