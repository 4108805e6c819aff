from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q

from publishing.models import Publication


class WatchedPageQuerySet(models.QuerySet["WatchedPage"]):
    def cited(self) -> Self:
        return self.filter(Exists(Watch.objects.standing().filter(page=OuterRef("pk"))))


class WatchedPage(models.Model):
    """A web page that posts cite. However many do, it is fetched once."""

    key = models.CharField(max_length=64, unique=True, help_text="Stands for the address, which may be very long.")
    url = models.TextField()
    read_at = models.DateTimeField(db_index=True, help_text="When it was last tried.")
    claimed_until = models.DateTimeField(null=True, blank=True, help_text="No other scheduler takes it before then.")
    failing_since = models.DateTimeField(null=True, blank=True)
    retry_at = models.DateTimeField(null=True, blank=True, help_text="Set while a failure waits to be confirmed.")
    problem = models.TextField(blank=True)

    objects = WatchedPageQuerySet.as_manager()

    def __str__(self) -> str:
        return self.url


class WatchedPost(models.Model):
    post = models.OneToOneField(Publication, models.CASCADE, related_name="watched")
    revision = models.CharField(max_length=16, help_text="The one that its watches were made from.")

    def __str__(self) -> str:
        return f"Post {self.post_id} at {self.revision}"


class WatchQuerySet(models.QuerySet["Watch"]):
    def standing(self) -> Self:
        return self.filter(post__in=Publication.objects.standing())


class Watch(models.Model):
    """What one post rests on in one page."""

    post = models.ForeignKey(Publication, models.CASCADE, related_name="watches")
    page = models.ForeignKey(WatchedPage, models.CASCADE, related_name="watches")
    title = models.TextField(blank=True)
    claims = models.JSONField(help_text="Each claim's text, with the sentences of the page that supported it.")

    objects = WatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "watches"
        constraints = [models.UniqueConstraint(fields=["post", "page"], name="one_watch_per_post_and_page")]

    def __str__(self) -> str:
        return f"Post {self.post_id} cites {self.title}"


class FindingQuerySet(models.QuerySet["Finding"]):
    def open(self) -> Self:
        return self.filter(status=Finding.Status.OPEN)

    def with_titles(self) -> Self:
        heavy = ("post__markdown", "post__mdx", "post__record", "post__references")
        return self.select_related("post", "page", "closed_by").defer(*heavy)


class Finding(models.Model):
    """A published claim whose source has changed, or all of a post's claims whose link no longer answers."""

    class Kind(models.TextChoices):
        FIGURE = "figure", "A figure changed"
        QUOTATION = "quotation", "A quotation is gone"
        NEGATION = "negation", "A negation changed"
        REMOVED = "removed", "The passage is gone"
        WORDING = "wording", "The wording changed"
        LINK = "link", "The link is dead"
        UNREADABLE = "unreadable", "The page cannot be read"

    class Status(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        CORRECTED = "corrected"  # The post no longer makes the claim from this page.
        RESTORED = "restored"  # The page bears it out again.

    post = models.ForeignKey(Publication, models.CASCADE, related_name="findings")
    page = models.ForeignKey(WatchedPage, models.CASCADE, related_name="findings")
    key = models.CharField(max_length=64, blank=True, help_text="Stands for the claim. Empty for the link itself.")
    title = models.TextField(blank=True, help_text="Of the source.")
    claims = models.JSONField()
    kind = models.CharField(max_length=20, choices=Kind)
    was = models.TextField(blank=True, help_text="What the page said when the claim was checked.")
    now = models.TextField(blank=True, help_text="What stands in its place, if anything does.")
    problem = models.TextField(blank=True, help_text="Why the page gives no text.")
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN, db_index=True)
    found_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    closed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.TextField(blank=True)

    objects = FindingQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["post", "page", "key"], condition=Q(status="open"), name="one_open_finding")
        ]

    def __str__(self) -> str:
        return f"Finding {self.pk}: {self.get_kind_display()}"
