"""Letting programs in."""
