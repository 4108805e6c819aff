from datetime import date

from pydantic import BaseModel, ConfigDict

from publishing.record import Record

# In characters, wherever an editor may type them.
LONGEST = {"title": 500, "description": 2000, "author": 200, "slug": 100, "correction": 2000, "body": 2_000_000}


class Reference(BaseModel):
    """A source as readers see it. An upload has a label for a title and no URL."""

    model_config = ConfigDict(frozen=True)

    title: str
    url: str = ""
    publisher: str = ""
    published: str = ""


class Article(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    body: str  # Markdown without the title. It cites by id: [S3].
    description: str = ""
    author: str = ""
    tags: tuple[str, ...] = ()
    references: dict[str, Reference] = {}  # By id.
    references_heading: str = "References"
    slug: str = ""  # Made from the title when empty.
    published: date | None = None  # Today when empty.
    checked: bool = False  # Whether this exact text passed the citation audit.
    offline: bool = False
    correction: str = ""  # The editor's note to readers about this version of a post that is already out.
    record: Record | None = None
