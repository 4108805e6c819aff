import datetime
from typing import Self
from uuid import uuid4

from django.db import models

from publishing.article import Article
from publishing.site import LIVE


class PublicationQuerySet(models.QuerySet["Publication"]):
    def standing(self, site: str = LIVE) -> Self:
        """The posts that readers should find."""
        return self.filter(site=site, released=True).exclude(status__in=WITHDRAWN)


class Publication(models.Model):
    """A post on one site. Its files and its entry in the index are exports of this row."""

    class Status(models.TextChoices):
        SAVED = "saved"  # This version may not have reached the site yet.
        PUBLISHED = "published"
        WITHDRAWING = "withdrawing"  # Its removal may not have reached the site yet.
        WITHDRAWN = "withdrawn"

    site = models.CharField(max_length=50)
    key = models.TextField(help_text="What the post was made from. The same key updates the same post.")
    token = models.UUIDField(default=uuid4, editable=False, help_text="Marks the post's file as ours to replace.")
    slug = models.SlugField(max_length=150)
    title = models.TextField()
    description = models.TextField(blank=True)
    author = models.TextField(blank=True)
    tags = models.JSONField(default=list, blank=True)
    date = models.DateField()
    updated = models.DateField()
    checked = models.BooleanField(default=False)
    offline = models.BooleanField(default=False)
    markdown = models.TextField(blank=True)
    references = models.JSONField(default=dict, blank=True)
    references_heading = models.TextField(blank=True)
    corrections = models.JSONField(default=list, blank=True, help_text="Dated notes to readers, oldest first.")
    record = models.JSONField(null=True, blank=True)
    mdx = models.TextField(help_text="The whole file, front matter included.")
    status = models.CharField(max_length=20, choices=Status, default=Status.SAVED)
    released = models.BooleanField(default=False, help_text="It has been written to the site, so its slug is fixed.")
    revision = models.CharField(max_length=16, help_text="Stands for the content of its files.")
    path = models.TextField()
    replaced = models.JSONField(null=True, blank=True, help_text="What to go back to, until this version is out.")

    objects = PublicationQuerySet.as_manager()

    class Meta:
        verbose_name = "post"
        ordering = ["-date", "-id"]
        # Lists posts and compares them with the site's index, without reading a row.
        indexes = [models.Index(fields=["site", "date", "id", "released", "status", "slug", "revision"])]
        constraints = [
            models.UniqueConstraint(fields=["site", "key"], name="one_post_for_a_key"),
            models.UniqueConstraint(fields=["site", "slug"], name="one_post_for_a_slug"),
            models.CheckConstraint(
                condition=models.Q(offline=False) | models.Q(site="preview"), name="offline_posts_are_previews"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_withdrawn(self) -> bool:
        return self.status in WITHDRAWN

    @property
    def dated_corrections(self) -> list[tuple[datetime.date, str]]:
        return [(datetime.date.fromisoformat(each["date"]), each["note"]) for each in self.corrections]

    def as_article(self) -> Article:
        names = {"title", "description", "author", "tags", "references", "references_heading", "slug", "record"}
        values = {name: getattr(self, name) for name in {*names, "checked", "offline"}}
        return Article(body=self.markdown, published=self.date, **values)


WITHDRAWN = (Publication.Status.WITHDRAWING, Publication.Status.WITHDRAWN)


class Tag(models.Model):
    """`Publication.tags` again, in a form that SQLite can search."""

    publication = models.ForeignKey(Publication, models.CASCADE, related_name="tagged")
    name = models.CharField(max_length=200, db_index=True)

    def __str__(self) -> str:
        return self.name


class Version(models.Model):
    """One state of a post, the current one included."""

    publication = models.ForeignKey(Publication, models.CASCADE, related_name="history")
    markdown = models.TextField(blank=True)
    mdx = models.TextField()
    note = models.TextField(blank=True, help_text="The editor's note to readers.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.publication} at {self.created:%Y-%m-%d %H:%M}"
