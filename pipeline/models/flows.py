"""The workspace's own flows."""
