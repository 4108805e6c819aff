import datetime
import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import pipeline.models.webhooks


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("publishing", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SharedKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("title", models.TextField()),
                ("text", models.TextField(help_text="All visible text.")),
                (
                    "main_text",
                    models.TextField(blank=True, help_text="Without menus and comments. Empty when that is all of it."),
                ),
                ("kind", models.CharField(max_length=20)),
                ("author", models.TextField(blank=True)),
                ("publisher", models.TextField(blank=True)),
                ("published", models.CharField(blank=True, max_length=40)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("json", models.TextField(help_text="A JSON string, which can hold what a database's text cannot.")),
            ],
        ),
        migrations.CreateModel(
            name="WatchedPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        help_text="Stands for the address, which may be very long.", max_length=64, unique=True
                    ),
                ),
                ("url", models.TextField()),
                ("read_at", models.DateTimeField(db_index=True, help_text="When it was last tried.")),
                (
                    "claimed_until",
                    models.DateTimeField(blank=True, help_text="No other scheduler takes it before then.", null=True),
                ),
                ("failing_since", models.DateTimeField(blank=True, null=True)),
                (
                    "retry_at",
                    models.DateTimeField(blank=True, help_text="Set while a failure waits to be confirmed.", null=True),
                ),
                ("problem", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("url", models.TextField(verbose_name="address")),
                (
                    "secret",
                    models.CharField(default=pipeline.models.webhooks.new_secret, editable=False, max_length=100),
                ),
                ("kinds", models.JSONField(default=list, verbose_name="events")),
                (
                    "with_titles",
                    models.BooleanField(
                        default=False,
                        help_text="A project's title comes from its brief, which may be private.",
                        verbose_name="include titles",
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Its host and process.", max_length=300, unique=True)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Configuration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField(blank=True, help_text="As its author wrote it.")),
                ("data", models.JSONField(help_text="As it was understood.")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Program",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField(blank=True, help_text="As its author wrote it.")),
                ("data", models.JSONField(help_text="As it was understood.")),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "brief",
                    models.TextField(
                        blank=True, help_text="What a person asked for. Empty when the scout chooses the topic."
                    ),
                ),
                ("flow", models.CharField(max_length=60)),
                ("preset", models.CharField(blank=True, max_length=60)),
                ("parameters", models.JSONField(blank=True, default=dict)),
                (
                    "post_details",
                    models.JSONField(blank=True, default=dict, help_text="The editor's headline, byline and the like."),
                ),
                (
                    "share_token",
                    models.UUIDField(
                        editable=False, help_text="Opens a preview to its holder.", null=True, unique=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LockedParagraph",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                (
                    "locked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="locked_paragraphs",
                        to="pipeline.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "written",
                    models.TextField(
                        blank=True, help_text="The sentences of it that its author wrote in this version."
                    ),
                ),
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
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="artifacts", to="pipeline.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("flow", models.CharField(max_length=60)),
                ("frozen_flow", models.TextField(editable=False)),
                ("tiers", models.JSONField(default=dict, help_text="The model behind each tier.")),
                ("offline", models.BooleanField(default=False)),
                ("web", models.BooleanField(default=True)),
                ("budget_usd", models.FloatField()),
                ("budget_tokens", models.PositiveBigIntegerField()),
                (
                    "pause_mode",
                    models.CharField(
                        choices=[
                            ("none", "none"),
                            ("after_each_stage", "after each stage"),
                            ("after_each_iteration", "after each iteration"),
                        ],
                        default="none",
                        max_length=30,
                    ),
                ),
                (
                    "pace",
                    models.CharField(
                        blank=True,
                        choices=[("next", "Next"), ("all", "All")],
                        help_text="Outranks the pause mode.",
                        max_length=10,
                    ),
                ),
                ("own_draft", models.BooleanField(default=False, help_text="The author brought the first draft.")),
                (
                    "scheduled_for",
                    models.DateField(blank=True, help_text="The day, for a daily run.", null=True, unique=True),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ready", "Ready"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("needs_editor", "Needs Editor"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("completed", "Completed"),
                            ("rejected", "Rejected"),
                        ],
                        default="ready",
                        max_length=20,
                    ),
                ),
                (
                    "stop_as",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("ready", "Ready"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("needs_editor", "Needs Editor"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("completed", "Completed"),
                            ("rejected", "Rejected"),
                        ],
                        help_text="The status to take once the work in flight is saved.",
                        max_length=20,
                    ),
                ),
                (
                    "halt_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("retry_limit", "retry limit"),
                            ("loop_limit", "loop limit"),
                            ("gate_failed", "gate failed"),
                            ("no_route", "no route"),
                            ("no_sources", "no sources"),
                            ("approval", "approval"),
                            ("scheduled", "scheduled"),
                            ("budget", "budget"),
                            ("model_error", "model error"),
                            ("error", "error"),
                            ("crashes", "crashes"),
                        ],
                        max_length=20,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("edges_taken", models.JSONField(default=dict)),
                ("lease", models.UUIDField(editable=False, null=True)),
                ("lease_ends", models.DateTimeField(editable=False, null=True)),
                (
                    "crashes",
                    models.PositiveSmallIntegerField(default=0, help_text="Drivers lost since the last saved result."),
                ),
                ("publish_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "program",
                    models.ForeignKey(
                        blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, to="pipeline.program"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="pipeline.project"
                    ),
                ),
                (
                    "publication",
                    models.ForeignKey(
                        blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to="publishing.publication"
                    ),
                ),
                (
                    "publisher",
                    models.ForeignKey(
                        blank=True,
                        help_text="Who asked for publication, and so need not be asked to approve it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "permissions": [
                    ("control_run", "Can pause, resume, approve and send back a run"),
                    ("override_run", "Can publish, reject and skip review by hand"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("started", "Started"),
                            ("resumed", "Resumed"),
                            ("recovered", "Recovered"),
                            ("stage_finished", "Stage Finished"),
                            ("went_offline", "Went Offline"),
                            ("stop_asked", "Stop Asked"),
                            ("paused", "Paused"),
                            ("cancelled", "Cancelled"),
                            ("needs_editor", "Needs Editor"),
                            ("failed", "Failed"),
                            ("completed", "Completed"),
                            ("approved", "Approved"),
                            ("sent_back", "Sent Back"),
                            ("rejected", "Rejected"),
                            ("retried", "Retried"),
                            ("edited", "Edited"),
                            ("locked", "Locked"),
                            ("unlocked", "Unlocked"),
                            ("vouched", "Vouched"),
                            ("source_added", "Source Added"),
                            ("source_made_public", "Source Made Public"),
                            ("review_skipped", "Review Skipped"),
                            ("publication_asked", "Publication Asked"),
                            ("publication_forced", "Publication Forced"),
                            ("published", "Published"),
                            ("withdrawn", "Withdrawn"),
                            ("support_lost", "Support Lost"),
                            ("shared", "Shared"),
                            ("unshared", "Unshared"),
                            ("memory_changed", "Memory Changed"),
                            ("access_changed", "Access Changed"),
                            ("topic_added", "Topic Added"),
                            ("topic_changed", "Topic Changed"),
                            ("settings_changed", "Settings Changed"),
                        ],
                        max_length=30,
                    ),
                ),
                ("subject", models.TextField(blank=True, help_text="The step, post or setting concerned.")),
                ("reason", models.TextField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty for the engine.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="pipeline.run",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("url", models.TextField(blank=True, help_text="Empty for an upload.")),
                ("requested_url", models.TextField(blank=True, help_text="Where it was looked for, before redirects.")),
                ("public", models.BooleanField(help_text="Whether anyone may read it already.")),
                ("retrieved_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="pipeline.project"
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="sources", to="pipeline.snapshot"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Stage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.CharField(max_length=100)),
                ("agent", models.CharField(max_length=100)),
                (
                    "cycle",
                    models.PositiveSmallIntegerField(default=0, help_text="Earlier visits to this step in the run."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("PASS", "Pass"),
                            ("FAIL", "Fail"),
                            ("REVISE", "Revise"),
                            ("PUBLISHED", "Published"),
                            ("DISCARDED", "Discarded"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "halt_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("retry_limit", "retry limit"),
                            ("loop_limit", "loop limit"),
                            ("gate_failed", "gate failed"),
                            ("no_route", "no route"),
                            ("no_sources", "no sources"),
                            ("approval", "approval"),
                            ("scheduled", "scheduled"),
                            ("budget", "budget"),
                            ("model_error", "model error"),
                            ("error", "error"),
                            ("crashes", "crashes"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "message",
                    models.TextField(blank=True, help_text="What it is doing, what it did, or why it stopped."),
                ),
                ("live_text", models.TextField(blank=True, help_text="The text so far, while it is being written.")),
                ("iterations", models.PositiveSmallIntegerField(default=0, help_text="Passes finished.")),
                (
                    "errors",
                    models.PositiveSmallIntegerField(default=0, help_text="Passes that failed and were tried again."),
                ),
                ("metrics", models.JSONField(default=dict)),
                (
                    "inputs",
                    models.JSONField(
                        default=dict, help_text="What the latest pass was given, pinned so that it can replay."
                    ),
                ),
                ("feedback_received", models.JSONField(default=list, help_text="What a backward edge brought.")),
                ("feedback", models.TextField(blank=True, help_text="What a backward edge from here carries.")),
                (
                    "discarded_calls",
                    models.JSONField(default=list, help_text="Stored calls that must not be replayed."),
                ),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "duration",
                    models.DurationField(default=datetime.timedelta, help_text="Time at work, without pauses."),
                ),
                ("tokens", models.PositiveBigIntegerField(default=0)),
                ("unpriced_tokens", models.PositiveBigIntegerField(default=0)),
                ("cost_usd", models.FloatField(default=0, help_text="Of the calls whose price is known.")),
                (
                    "approved_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stages", to="pipeline.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("PASS", "Pass"),
                            ("FAIL", "Fail"),
                            ("REVISE", "Revise"),
                            ("PUBLISHED", "Published"),
                            ("DISCARDED", "Discarded"),
                        ],
                        max_length=20,
                    ),
                ),
                ("score", models.FloatField(blank=True, null=True)),
                ("summary", models.TextField(blank=True)),
                ("findings", models.JSONField(default=list)),
                (
                    "artifact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="pipeline.artifact"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="pipeline.stage"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("iteration", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("model", "Model"), ("search", "Search"), ("fetch", "Fetch"), ("tool", "Tool")],
                        max_length=10,
                    ),
                ),
                ("task", models.CharField(max_length=100)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("key", models.CharField(max_length=64)),
                (
                    "request",
                    models.TextField(help_text="JSON, with its long texts stored apart. `asked` gives the whole."),
                ),
                ("reply", models.TextField()),
                ("error", models.TextField(blank=True)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("cache_write_tokens", models.PositiveIntegerField(default=0)),
                ("cache_read_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("cost_usd", models.FloatField(help_text="Empty where the price is unknown.", null=True)),
                ("duration", models.DurationField()),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calls", to="pipeline.stage"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="artifact",
            name="stage",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="artifacts",
                to="pipeline.stage",
            ),
        ),
        migrations.CreateModel(
            name="StoredFlow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60, unique=True)),
                ("files", models.JSONField(help_text="The flow's file, and the prompts and schemas that it names.")),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name": "flow",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, help_text="What it is for.", max_length=100)),
                ("role", models.CharField(help_text="The most that it may do, whatever its user may.", max_length=20)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "prefix",
                    models.CharField(editable=False, help_text="Enough of it to tell it from others.", max_length=20),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=200)),
                ("notes", models.TextField(blank=True)),
                (
                    "tier",
                    models.PositiveSmallIntegerField(choices=[(1, "Tier 1"), (2, "Tier 2"), (3, "Tier 3")], default=2),
                ),
                (
                    "sources",
                    models.JSONField(blank=True, default=list, help_text="Snapshots, each with where it came from."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="topic",
                        to="pipeline.project",
                    ),
                ),
                (
                    "proposed_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="topics", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["tier", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Vouch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("identity", models.CharField(max_length=64)),
                ("reason", models.TextField()),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="vouches", to="pipeline.project"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "vouches",
            },
        ),
        migrations.CreateModel(
            name="ClaimCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                ("line", models.PositiveIntegerField()),
                (
                    "paragraph",
                    models.PositiveIntegerField(default=1, help_text="The top-level block that holds it, from 1."),
                ),
                ("verdict", models.CharField(max_length=20)),
                ("note", models.TextField(blank=True)),
                (
                    "cites",
                    models.JSONField(
                        default=list, help_text="What it cites, as written: source ids, addresses and markers."
                    ),
                ),
                ("sources", models.JSONField(default=list, help_text="The ids of the sources that those lead to.")),
                (
                    "snapshots",
                    models.JSONField(
                        default=dict, help_text="The digest of each snapshot that it was checked against."
                    ),
                ),
                (
                    "evidence",
                    models.JSONField(default=list, help_text="Sentences: source, number, text and outside_main."),
                ),
                ("unretrieved", models.JSONField(default=list, help_text="What it cites that leads to no source.")),
                (
                    "unconfirmed",
                    models.JSONField(default=list, help_text="Figures and quotations that code could not find."),
                ),
                (
                    "borrowed",
                    models.JSONField(default=list, help_text="Unquoted runs of a source's words: source and words."),
                ),
                (
                    "leads",
                    models.JSONField(
                        blank=True,
                        help_text="Other sources that carry or contradict it. Null if none was looked for.",
                        null=True,
                    ),
                ),
                (
                    "identity",
                    models.CharField(
                        blank=True, help_text="Stands for the sentence with its citations.", max_length=64
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        blank=True,
                        db_index=True,
                        help_text="Stands for claim, context, snapshots, judge and prompt.",
                        max_length=64,
                    ),
                ),
                ("asked", models.JSONField(blank=True, help_text="The judge, and the words that it saw.", null=True)),
                (
                    "answer",
                    models.JSONField(
                        blank=True, help_text="What the judge said, before code had the last word.", null=True
                    ),
                ),
                (
                    "artifact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="pipeline.artifact"
                    ),
                ),
                (
                    "stage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to="pipeline.stage"
                    ),
                ),
                (
                    "vouch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="claims",
                        to="pipeline.vouch",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField(blank=True)),
                (
                    "claims",
                    models.JSONField(help_text="Each claim's text, with the sentences of the page that supported it."),
                ),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to="publishing.publication"
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to="pipeline.watchedpage"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "watches",
            },
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        blank=True, help_text="Stands for the claim. Empty for the link itself.", max_length=64
                    ),
                ),
                ("title", models.TextField(blank=True, help_text="Of the source.")),
                ("claims", models.JSONField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("figure", "A figure changed"),
                            ("quotation", "A quotation is gone"),
                            ("negation", "A negation changed"),
                            ("removed", "The passage is gone"),
                            ("wording", "The wording changed"),
                            ("link", "The link is dead"),
                            ("unreadable", "The page cannot be read"),
                        ],
                        max_length=20,
                    ),
                ),
                ("was", models.TextField(blank=True, help_text="What the page said when the claim was checked.")),
                ("now", models.TextField(blank=True, help_text="What stands in its place, if anything does.")),
                ("problem", models.TextField(blank=True, help_text="Why the page gives no text.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("dismissed", "Dismissed"),
                            ("corrected", "Corrected"),
                            ("restored", "Restored"),
                        ],
                        db_index=True,
                        default="open",
                        max_length=20,
                    ),
                ),
                ("found_at", models.DateTimeField(auto_now_add=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "closed_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="publishing.publication",
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="findings", to="pipeline.watchedpage"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="WatchedPost",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.CharField(help_text="The one that its watches were made from.", max_length=16)),
                (
                    "post",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watched", to="publishing.publication"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="delivery id")),
                ("kind", models.CharField(max_length=30, verbose_name="event")),
                ("body", models.TextField(blank=True, help_text="What a webhook is sent, the same on every try.")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0, help_text="Since it was last asked for.")),
                (
                    "due_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="next try"),
                ),
                ("log", models.JSONField(blank=True, default=list, help_text="The time and the result of each try.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "recipient",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="pipeline.event",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="pipeline.webhook",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="IdempotencyKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("fingerprint", models.CharField(help_text="Stands for the request.", max_length=64)),
                ("made", models.BigIntegerField(default=0, help_text="The id of the run or topic.")),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "key"), name="one_request_per_key")],
            },
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["status"], name="pipeline_ru_status_9088cf_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["status", "ended_at"], name="pipeline_ru_status_28a078_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["flow", "offline"], name="pipeline_ru_flow_3a2d89_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["completed", "rejected"]), _negated=True),
                fields=("project",),
                name="one_active_run",
            ),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_source_per_id"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("project", "snapshot"), name="one_source_per_snapshot"),
        ),
        migrations.AddIndex(
            model_name="stage",
            index=models.Index(
                fields=["step", "started_at", "verdict", "duration", "cost_usd", "unpriced_tokens", "run"],
                name="stages_by_step",
            ),
        ),
        migrations.AddIndex(
            model_name="stage",
            index=models.Index(
                fields=["started_at", "step", "verdict", "duration", "cost_usd", "unpriced_tokens", "run"],
                name="stages_by_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="stage",
            constraint=models.UniqueConstraint(fields=("run", "step", "cycle"), name="one_stage_per_visit"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["created_at", "cost_usd"], name="pipeline_ca_created_4efa1d_idx"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(condition=models.Q(("cost_usd", None)), fields=["created_at"], name="unpriced_calls"),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.UniqueConstraint(fields=("project", "name", "version"), name="one_artifact_per_version"),
        ),
        migrations.AddConstraint(
            model_name="artifact",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("author__isnull", False), ("stage", None)),
                    models.Q(("author", None), ("stage__isnull", False)),
                    _connector="OR",
                ),
                name="made_by_a_stage_or_a_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="vouch",
            constraint=models.UniqueConstraint(fields=("project", "identity"), name="one_vouch_per_claim"),
        ),
        migrations.AddConstraint(
            model_name="watch",
            constraint=models.UniqueConstraint(fields=("post", "page"), name="one_watch_per_post_and_page"),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("post", "page", "key"), name="one_open_finding"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(condition=models.Q(("status", "pending")), fields=["due_at"], name="pending_deliveries"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("recipient", None), ("webhook__isnull", False)),
                    models.Q(("recipient__isnull", False), ("webhook", None)),
                    _connector="OR",
                ),
                name="one_destination",
            ),
        ),
    ]
