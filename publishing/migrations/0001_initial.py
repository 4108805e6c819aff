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
                ("references", models.JSONField(blank=True, default=dict)),
                ("references_heading", models.TextField(blank=True)),
                (
                    "corrections",
                    models.JSONField(blank=True, default=list, help_text="Dated notes to readers, oldest first."),
                ),
                ("record", models.JSONField(blank=True, null=True)),
                ("mdx", models.TextField(help_text="The whole file, front matter included.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("saved", "Saved"),
                            ("published", "Published"),
                            ("withdrawing", "Withdrawing"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="saved",
                        max_length=20,
                    ),
                ),
                (
                    "released",
                    models.BooleanField(
                        default=False, help_text="It has been written to the site, so its slug is fixed."
                    ),
                ),
                ("revision", models.CharField(help_text="Stands for the content of its files.", max_length=16)),
                ("path", models.TextField()),
                (
                    "replaced",
                    models.JSONField(blank=True, help_text="What to go back to, until this version is out.", null=True),
                ),
            ],
            options={
                "verbose_name": "post",
                "ordering": ["-date", "-id"],
                "indexes": [
                    models.Index(
                        fields=["site", "date", "id", "released", "status", "slug", "revision"],
                        name="publishing__site_aeb050_idx",
                    )
                ],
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
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=200)),
                (
                    "publication",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tagged", to="publishing.publication"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("markdown", models.TextField(blank=True)),
                ("mdx", models.TextField()),
                ("note", models.TextField(blank=True, help_text="The editor's note to readers.")),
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
