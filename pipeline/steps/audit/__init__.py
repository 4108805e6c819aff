"""The citation audit as a step."""
