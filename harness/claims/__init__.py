"""The papers' claims, and verdicts on them from stored runs."""
