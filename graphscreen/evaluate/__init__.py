"""Metrics, and the protocols that measure a ranker on labelled reviews."""
