from pipeline.errors import PensieveError
from pipeline.values import Value


class Hit(Value):
    url: str
    title: str
    snippet: str = ""


class SearchError(PensieveError):
    """A search that failed, which is not the same as one that found nothing."""
