"""The sources that a request names: addresses, texts, and files that were uploaded before."""

from collections.abc import Sequence
from typing import Annotated, Any

from django.contrib.auth.models import User
from django.core.signing import BadSignature, Signer
from pydantic import Discriminator, Field, Tag

from pensieve.api.given import Given, Name
from pipeline.errors import BadInput
from pipeline.library.given import GivenSource, read_addresses, read_upload
from pipeline.library.sources import keep
from pipeline.models import Snapshot
from pipeline.web.documents import Document

MAX_NAMED = 200
Public = Annotated[bool, Field(description="Anyone may read it already, so a post may quote it.")]


class TextIn(Given):
    name: Name = Field(description="A file's name, such as memo.md. It gives the format, and a title if there is none.")
    text: str
    public: Public = False


class UploadIn(Given):
    upload: Name = Field(description="From `POST /uploads`.")
    public: Public = False


def _kind(source: Any) -> str:
    if isinstance(source, str):
        return "address"
    return "upload" if isinstance(source, UploadIn) or (isinstance(source, dict) and "upload" in source) else "text"


Named = Annotated[
    Annotated[str, Field(max_length=4000), Tag("address")]
    | Annotated[TextIn, Tag("text")]
    | Annotated[UploadIn, Tag("upload")],
    Discriminator(_kind),
]
Sources = Annotated[list[Named], Field(max_length=MAX_NAMED, description="Web addresses, texts and uploads.")]


def store(name: str, content: bytes, by: User) -> tuple[str, Snapshot]:
    snapshot = keep(read_upload(name, content).document)
    return _signer(by).sign(str(snapshot.pk)), snapshot


def read_sources(named: Sequence[str | TextIn | UploadIn], by: User) -> list[GivenSource]:
    addresses = [each for each in named if isinstance(each, str)]
    fetched = iter(read_addresses(addresses) if addresses else [])
    return [next(fetched) if isinstance(each, str) else _read(each, by) for each in named]


def _read(source: TextIn | UploadIn, by: User) -> GivenSource:
    if isinstance(source, TextIn):
        return read_upload(source.name, source.text.encode(), public=source.public)
    try:
        snapshot = Snapshot.objects.get(pk=_signer(by).unsign(source.upload))
    except BadSignature, Snapshot.DoesNotExist:
        raise BadInput(f"You have no upload '{source.upload}'. Send the file to /api/v1/uploads first.") from None
    return GivenSource(Document.model_validate(snapshot, from_attributes=True), source.public)


def _signer(by: User) -> Signer:
    """So that nobody can name a document that someone else brought."""
    return Signer(salt=f"upload by {by.pk}")
