description: Poisson regression for counts and rates, which predicts the mean
