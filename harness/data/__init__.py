"""Datasets: finding, reading, checking, preparing and caching them."""
