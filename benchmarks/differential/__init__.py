"""Every solver with a bound against Clarabel, on seeded harsh problems. See docs/certificates.md."""
