"""What Django-Q runs."""
