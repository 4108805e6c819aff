"""A finished audit as people and programs are shown it: in words, as JSON and as a page."""
