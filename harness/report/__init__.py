"""The HTML report and the ledger of claims."""
