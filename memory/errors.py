class BadMemory(Exception):
    """An entry, note or file that cannot be kept as given. The message says what to do."""
