"""The user's work: records as imported, duplicates, decisions, stopping and the report."""
