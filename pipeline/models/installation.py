from django.db import models


class SharedKey(models.Model):
    """The one row holds Django's secret key for machines that share a database and were given no key."""

    value = models.TextField()

    def __str__(self) -> str:
        return "The shared secret key"
