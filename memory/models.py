"""Change these through `memory.cellar` and `memory.notes`, which keep the index in step."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Q

MAX_ENTRY = 280
MAX_TITLE = 120
MAX_NOTE = 100_000


class Status(models.TextChoices):
    ACTIVE = "active"  # The only memory that agents are given.
    PROPOSED = "proposed"
    FLAGGED = "flagged"
    FORGOTTEN = "forgotten"


WAITING = (Status.PROPOSED, Status.FLAGGED)


class MemoryQuerySet[Kept: Memory](models.QuerySet[Kept]):
    def within_reach(self, owner_id: int | None) -> Self:
        """The shared part and one person's own."""
        return self.filter(Q(owner=None) | Q(owner=owner_id))

    def recallable(self, owner_id: int | None) -> Self:
        return self.within_reach(owner_id).filter(status=Status.ACTIVE)

    def visible_to(self, user: Any) -> Self:
        """An admin sees everyone's, or nobody could tend the memory of researchers and of those who have left."""
        return self.all() if user.is_superuser else self.within_reach(user.pk)


class Memory(models.Model):
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="Empty for shared memory.",
    )
    key = models.CharField(max_length=64, editable=False, help_text="The same for two spellings of one thing.")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    reason = models.TextField(blank=True, help_text="Why it waits for a person.")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["key", "owner"], name="one_personal_%(class)s_per_key"),
            models.UniqueConstraint(fields=["key"], condition=Q(owner=None), name="one_shared_%(class)s_per_key"),
        ]


class Entry(Memory):
    """One sentence in the Cellar. A forgotten one stays, so that it is not learnt again."""

    class Kind(models.TextChoices):
        FACT = "fact"
        PREFERENCE = "preference"
        PATTERN = "pattern"
        GLOSSARY = "glossary"

    kind = models.CharField(max_length=10, choices=Kind)
    text = models.CharField(max_length=MAX_ENTRY)
    pinned = models.BooleanField(default=False)
    origin = models.CharField(max_length=40, blank=True, db_index=True, help_text="Such as project:7, if learnt.")
    edits = models.JSONField(default=list, blank=True, help_text="The edits that suggest it, each before and after.")

    objects = MemoryQuerySet["Entry"].as_manager()

    class Meta(Memory.Meta):
        verbose_name = "Cellar entry"
        verbose_name_plural = "Cellar entries"
        indexes = [models.Index(fields=["status", "pinned", "id"]), models.Index(fields=["status", "kind", "id"])]

    def __str__(self) -> str:
        return self.text


class Note(Memory):
    """A page of identity or of topic memory, as it stands now."""

    class Kind(models.TextChoices):
        VOICE = "voice"
        STYLE_GUIDE = "style_guide", "Style guide"
        BIOGRAPHY = "biography"
        SAMPLE = "sample", "Writing sample"
        BANNED_PHRASES = "banned_phrases", "Banned phrases"
        TOPIC = "topic"

    TITLED = (Kind.SAMPLE, Kind.TOPIC)  # Of each other kind, a scope has one.

    kind = models.CharField(max_length=20, choices=Kind, db_index=True)
    title = models.CharField(max_length=MAX_TITLE)
    text = models.TextField(blank=True)
    version = models.PositiveIntegerField(default=0)
    from_outside = models.BooleanField(default=False, help_text="Holds a summary of a run that read outside text.")

    objects = MemoryQuerySet["Note"].as_manager()

    def __str__(self) -> str:
        return self.title


class NoteVersion(models.Model):
    note = models.ForeignKey(Note, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    change = models.CharField(max_length=100)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    origin = models.CharField(max_length=40, blank=True, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["note", "number"], name="one_note_per_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Piece(models.Model):
    """A few paragraphs of an active topic note: what search finds."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="pieces")
    text = models.TextField()

    def __str__(self) -> str:
        return self.text[:60]


class Term(models.Model):
    id = models.BigIntegerField(primary_key=True, help_text="A hash of the word and its shelf.")
    holders = models.IntegerField()

    def __str__(self) -> str:
        return f"Term {self.pk}"


class Posting(models.Model):
    """A term's place in an entry or a piece. Its index holds all that a search reads."""

    term = models.BigIntegerField()
    owner = models.BigIntegerField(help_text="0 for shared memory.")
    item = models.BigIntegerField(db_index=True)
    weight = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["term", "owner", "item", "weight"])]

    def __str__(self) -> str:
        return f"Term {self.term} in {self.item}"
