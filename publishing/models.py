from uuid import uuid4

from django.db import models


class Publication(models.Model):
    """A post on one site. Its file and its entry in the index are exports of this row."""

    class Status(models.TextChoices):
        SAVED = "saved"  # This version may not have reached the site yet.
        PUBLISHED = "published"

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
    mdx = models.TextField(help_text="The whole file, front matter included.")
    status = models.CharField(max_length=20, choices=Status, default=Status.SAVED)
    path = models.TextField()

    class Meta:
        ordering = ["-date", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["site", "key"], name="one_post_for_a_key"),
            models.UniqueConstraint(fields=["site", "slug"], name="one_post_for_a_slug"),
            models.CheckConstraint(
                condition=models.Q(offline=False) | models.Q(site="preview"), name="offline_posts_are_previews"
            ),
        ]

    def __str__(self) -> str:
        return self.title


class Version(models.Model):
    """One state of a post, the current one included."""

    publication = models.ForeignKey(Publication, models.CASCADE, related_name="history")
    markdown = models.TextField(blank=True)
    mdx = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.publication} at {self.created:%Y-%m-%d %H:%M}"
