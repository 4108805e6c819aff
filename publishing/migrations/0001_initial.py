import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("site", models.CharField(max_length=50)),
                ("key", models.TextField(help_text="What the post was made from. The same key updates the same post.")),
                (
                    "token",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, help_text="Marks the post's file as ours to replace."
                    ),
                ),
                ("slug", models.SlugField(max_length=150)),
                ("title", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("author", models.TextField(blank=True)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("date", models.DateField()),
                ("updated", models.DateField()),
                ("checked", models.BooleanField(default=False)),
                ("offline", models.BooleanField(default=False)),
                ("markdown", models.TextField(blank=True)),
                ("mdx", models.TextField(help_text="The whole file, front matter included.")),
                (
                    "status",
                    models.CharField(
                        choices=[("saved", "Saved"), ("published", "Published")], default="saved", max_length=20
                    ),
                ),
                ("path", models.TextField()),
            ],
            options={
                "ordering": ["-date", "-id"],
                "constraints": [
                    models.UniqueConstraint(fields=("site", "key"), name="one_post_for_a_key"),
                    models.UniqueConstraint(fields=("site", "slug"), name="one_post_for_a_slug"),
                    models.CheckConstraint(
                        condition=models.Q(("offline", False), ("site", "preview"), _connector="OR"),
                        name="offline_posts_are_previews",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("markdown", models.TextField(blank=True)),
                ("mdx", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "publication",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="history", to="publishing.publication"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
    ]
