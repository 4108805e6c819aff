import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="A hash of the word and its shelf.", primary_key=True, serialize=False
                    ),
                ),
                ("holders", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        editable=False, help_text="The same for two spellings of one thing.", max_length=64
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("proposed", "Proposed"),
                            ("flagged", "Flagged"),
                            ("forgotten", "Forgotten"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, help_text="Why it waits for a person.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("voice", "Voice"),
                            ("style_guide", "Style guide"),
                            ("biography", "Biography"),
                            ("sample", "Writing sample"),
                            ("banned_phrases", "Banned phrases"),
                            ("topic", "Topic"),
                        ],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                ("title", models.CharField(max_length=120)),
                ("text", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(default=0)),
                (
                    "from_outside",
                    models.BooleanField(default=False, help_text="Holds a summary of a run that read outside text."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        help_text="Empty for shared memory.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="NoteVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("change", models.CharField(max_length=100)),
                ("origin", models.CharField(blank=True, db_index=True, max_length=40)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="memory.note"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pieces", to="memory.note"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("term", models.BigIntegerField()),
                ("owner", models.BigIntegerField(help_text="0 for shared memory.")),
                ("item", models.BigIntegerField(db_index=True)),
                ("weight", models.IntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["term", "owner", "item", "weight"], name="memory_post_term_faa0b1_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        editable=False, help_text="The same for two spellings of one thing.", max_length=64
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("proposed", "Proposed"),
                            ("flagged", "Flagged"),
                            ("forgotten", "Forgotten"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, help_text="Why it waits for a person.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fact", "Fact"),
                            ("preference", "Preference"),
                            ("pattern", "Pattern"),
                            ("glossary", "Glossary"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.CharField(max_length=280)),
                ("pinned", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        blank=True, db_index=True, help_text="Such as project:7, if learnt.", max_length=40
                    ),
                ),
                (
                    "edits",
                    models.JSONField(
                        blank=True, default=list, help_text="The edits that suggest it, each before and after."
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        help_text="Empty for shared memory.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "Cellar entry",
                "verbose_name_plural": "Cellar entries",
                "abstract": False,
                "indexes": [
                    models.Index(fields=["status", "pinned", "id"], name="memory_entr_status_be8093_idx"),
                    models.Index(fields=["status", "kind", "id"], name="memory_entr_status_871fbb_idx"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("key", "owner"), name="one_personal_entry_per_key"),
                    models.UniqueConstraint(
                        condition=models.Q(("owner", None)), fields=("key",), name="one_shared_entry_per_key"
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(fields=("key", "owner"), name="one_personal_note_per_key"),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)), fields=("key",), name="one_shared_note_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="noteversion",
            constraint=models.UniqueConstraint(fields=("note", "number"), name="one_note_per_version"),
        ),
    ]
