"""Choosing a topic, searching, and keeping sources."""
