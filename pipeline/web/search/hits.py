from pydantic import BaseModel, ConfigDict

from pipeline.errors import PensieveError


class Hit(BaseModel):
    model_config = ConfigDict(frozen=True)

    url: str
    title: str
    snippet: str = ""


class SearchError(PensieveError):
    """A search that failed, which is not the same as one that found nothing."""
