"""What memory learns from a finished run."""
