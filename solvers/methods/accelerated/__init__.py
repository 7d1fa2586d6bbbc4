"""Nesterov's accelerated methods: Pragam (pragam-2009) and the AGM family (agm-2010)."""
