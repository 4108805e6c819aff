"""Checking citations."""
