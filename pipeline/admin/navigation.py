"""The sidebar, which shows each person what their role allows."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse

from pipeline.actions.roles import role_of


@dataclass(frozen=True)
class Link:
    label: str
    icon: str
    url_name: str
    permission: str


SECTIONS = {
    "": [
        Link("Home", "home", "admin:index", "pipeline.view_run"),
        Link("New project", "edit_square", "admin:pipeline_run_add", "pipeline.add_run"),
        Link("Inject Topic", "lightbulb", "admin:pipeline_topic_add", "pipeline.add_topic"),
        Link("Check an article", "fact_check", "admin:pipeline_run_check", "pipeline.add_run"),
    ],
    "Newsroom": [
        Link("Projects", "article", "admin:pipeline_run_changelist", "pipeline.view_run"),
        Link("Topics", "format_list_numbered", "admin:pipeline_topic_changelist", "pipeline.view_topic"),
        Link("Posts", "newspaper", "admin:publishing_publication_changelist", "publishing.view_publication"),
        Link("Rechecks", "update", "admin:pipeline_finding_changelist", "publishing.view_publication"),
        Link("Lab log", "monitoring", "admin:pipeline_stage_changelist", "pipeline.view_stage"),
    ],
    "Direction": [
        Link("Program", "explore", "admin:pipeline_program_changelist", "pipeline.view_program"),
        Link("Flows", "account_tree", "admin:pipeline_storedflow_changelist", "pipeline.view_storedflow"),
        Link("Cellar", "neurology", "admin:memory_entry_changelist", "memory.view_entry"),
        Link("Voice and notes", "history_edu", "admin:memory_note_changelist", "memory.view_note"),
    ],
    "Workspace": [
        Link("Settings", "settings", "admin:pipeline_configuration_changelist", "pipeline.view_configuration"),
        Link("People", "group", "admin:auth_user_changelist", "auth.view_user"),
        Link("API tokens", "key", "admin:pipeline_token_changelist", "pipeline.view_token"),
        Link("Webhooks", "webhook", "admin:pipeline_webhook_changelist", "pipeline.view_webhook"),
        Link("Deliveries", "outbox", "admin:pipeline_delivery_changelist", "pipeline.view_delivery"),
        Link("Audit trail", "history", "admin:pipeline_event_changelist", "pipeline.view_event"),
    ],
}


def frame(request: HttpRequest) -> dict[str, Any]:
    """What Unfold adds to the context of every page."""
    if not isinstance(request.user, User):
        return {}
    sections = {title: _open_to(request.user, links) for title, links in SECTIONS.items()}
    above = [url for links in sections.values() for _, url in links if _is_under(request.path, url)]
    return {
        "sections": {title: links for title, links in sections.items() if links},
        "current_url": max(above, key=len, default=""),
        "role": role_of(request.user),
    }


def _is_under(path: str, url: str) -> bool:
    """Every address begins with Home's."""
    return path == url or (path.startswith(url) and url != reverse("admin:index"))


def _open_to(user: User, links: list[Link]) -> list[tuple[Link, str]]:
    return [(link, reverse(link.url_name)) for link in links if user.has_perm(link.permission)]
