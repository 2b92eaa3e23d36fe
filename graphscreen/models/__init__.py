"""Rankers. All meet the contract in `contract.py`; `registry.py` finds them by name."""
