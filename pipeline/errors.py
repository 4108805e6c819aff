"""Failures that a person can act on. Each message says what happened and what to do next."""


class PensieveError(Exception):
    """Shown as one message, without a traceback."""


class BadInput(PensieveError):
    """A file, flow, setting or argument that cannot be used as given."""


class InvalidTransition(PensieveError):
    """A move that the run's state forbids."""


class NotFound(BadInput):
    """No such thing, or none that this person may see."""
