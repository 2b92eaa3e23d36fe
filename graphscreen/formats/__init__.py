"""The record formats that both users and services send."""
