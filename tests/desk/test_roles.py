"""Every role against every page and action of the desk."""

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, reverse

from pensieve.desk import desk
from pipeline.actions import memory, tokens, topics, webhooks
from pipeline.actions.flows import save_flow
from pipeline.actions.roles import Role
from pipeline.models import Call, Configuration, Program
from tests.support.people import person, signed_in

RANKS = ["anyone", "researcher", "editor", "admin"]
# The least role that may GET an address, and the least that may POST to it. A dash: nobody.
TABLE = """
login                               anyone      anyone
logout                              -           anyone
set_up                              anyone      anyone
choose_password                     anyone      anyone
app_list                            anyone      anyone
password_change                     researcher  researcher
jsi18n                              researcher  -
index                               researcher  -
now                                 editor      -

pipeline_topic_changelist           researcher  -
pipeline_topic_add                  researcher  researcher
pipeline_topic_start                -           editor
pipeline_topic_tier                 -           editor
pipeline_topic_drop                 -           editor

pipeline_run_changelist             editor      -
pipeline_run_add                    editor      editor
pipeline_run_change                 editor      -
pipeline_run_live                   editor      -
pipeline_run_masthead               editor      -
pipeline_run_history                editor      -
pipeline_run_export                 editor      -
pipeline_run_stage                  editor      -
pipeline_run_call                   editor      -
pipeline_run_next                   -           editor
pipeline_run_all                    -           editor
pipeline_run_pause                  -           editor
pipeline_run_cancel                 -           editor
pipeline_run_retry                  -           editor
pipeline_run_resume                 editor      editor
pipeline_run_approve                editor      editor
pipeline_run_send_back              editor      editor
pipeline_run_cut_claims             -           editor
pipeline_run_research_claims        -           editor
pipeline_run_artifact               editor      -
pipeline_run_markdown               editor      -
pipeline_run_versions               editor      -
pipeline_run_edit                   editor      editor
pipeline_run_proof                  -           editor
pipeline_run_restore                -           editor
pipeline_run_lock                   -           editor
pipeline_run_sources                editor      editor
pipeline_run_source                 editor      -
pipeline_run_make_public            -           editor
pipeline_run_publish                editor      editor
pipeline_run_share                  -           editor
pipeline_run_unshare                -           editor
pipeline_run_force_publish          admin       admin
pipeline_run_reject                 admin       admin
pipeline_run_skip_review            admin       admin
pipeline_run_check                  editor      editor
pipeline_run_evidence               editor      editor
pipeline_run_evidence_claim         editor      -
pipeline_run_evidence_sources       editor      -
pipeline_run_evidence_progress      editor      -
pipeline_run_evidence_download      editor      -
pipeline_run_evidence_check         -           editor
pipeline_finding_changelist         editor      -
pipeline_finding_dismiss            editor      editor

publishing_publication_changelist   editor      -
publishing_publication_change       editor      -
publishing_publication_version      editor      -
publishing_publication_correct      editor      editor
publishing_publication_withdraw     editor      editor
publishing_publication_republish    editor      editor
publishing_publication_deploy       -           editor

pipeline_stage_changelist           editor      -
pipeline_stage_charts               editor      -
pipeline_stage_export               editor      -
pipeline_event_changelist           editor      -

memory_entry_changelist             editor      editor
memory_entry_change                 editor      editor
memory_entry_files                  editor      editor
memory_entry_export                 editor      -
memory_entry_approve                -           editor
memory_entry_forget                 -           editor
memory_entry_pin                    -           editor
memory_entry_unpin                  -           editor
memory_note_changelist              editor      -
memory_note_topics                  editor      -
memory_note_add                     editor      editor
memory_note_change                  editor      editor
memory_note_version                 editor      -
memory_note_approve                 -           editor
memory_note_forget                  -           editor
memory_note_restore                 -           editor

pipeline_program_changelist         editor      -
pipeline_program_download           editor      -
pipeline_program_history            editor      -
pipeline_program_version            editor      -
pipeline_program_run_now            -           editor
pipeline_program_edit               admin       admin
pipeline_program_restore            -           admin
pipeline_storedflow_changelist      editor      -
pipeline_storedflow_change          editor      -
pipeline_storedflow_add             admin       admin
pipeline_storedflow_edit            admin       admin
pipeline_storedflow_remove          -           admin

pipeline_configuration_changelist   admin       admin
pipeline_configuration_edit         admin       admin
pipeline_configuration_model        admin       admin
pipeline_configuration_search       admin       admin
pipeline_configuration_site         admin       admin
pipeline_configuration_download     admin       -
pipeline_configuration_history      admin       -
pipeline_configuration_version      admin       -
pipeline_configuration_restore      -           admin
pipeline_configuration_test_models  -           admin
auth_user_changelist                admin       admin
auth_user_change                    admin       admin
auth_user_link                      -           admin
pipeline_token_changelist           admin       admin
pipeline_token_revoke               -           admin
pipeline_webhook_changelist         admin       -
pipeline_webhook_add                admin       admin
pipeline_webhook_change             admin       admin
pipeline_webhook_delete             -           admin
pipeline_webhook_ping               -           admin
pipeline_webhook_secret             -           admin
pipeline_delivery_changelist        admin       -
pipeline_delivery_change            admin       -
pipeline_delivery_redeliver         -           admin
"""
LEAST = {name: {"get": get, "post": post} for name, get, post in map(str.split, filter(None, TABLE.splitlines()))}
BY_LINK = ("set_up", "choose_password")  # Open to anyone who has a link's token, and refused without one.


def addresses(patterns=desk):
    for each in patterns:
        yield from addresses(each.url_patterns) if isinstance(each, URLResolver) else [each] if each.name else []


def furnish(newsroom):
    """One of each thing that an address can name, as the values for its arguments by the start of its name."""
    admin = person("admin")
    newsroom.configure("budget.run", "5")
    newsroom.program("# Program\n")
    newsroom.keep_articles_short()
    run = newsroom.run()
    webhook = webhooks.save_webhook(name="Chat", url=f"{newsroom.web.url}/hook", kinds=["published"], by=admin)
    flow = "name: mine\ndeliverable: a.md\nsteps:\n  write: {prompt: a.md, writes: a.md}\n"
    things = {
        "pipeline_run": run,
        "pipeline_topic": topics.inject_topic("Heat pumps", by=person("researcher")),
        "pipeline_program": Program.objects.last(),
        "pipeline_configuration": Configuration.objects.last(),
        "pipeline_token": tokens.issue_token("editor", Role.EDITOR, by=admin).token,
        "pipeline_webhook": webhook,
        "pipeline_delivery": webhooks.ping_webhook(webhook.pk, by=admin),
        "memory_entry": memory.add_entry("We write about storage.", "fact", by=admin),
        "memory_note": memory.add_note("topic", "It pays at the peak.", title="Storage", by=admin),
        "publishing_publication": run.publication,
        "auth_user": person("researcher"),
    }
    others = {
        "name": save_flow({"flow.yaml": flow, "a.md": "Write."}, by=admin).name,
        "stage": run.stages.first().pk,
        "call": Call.objects.first().pk,
        "claim": run.deliverable().claims.first().pk,
        "version": run.publication.history.first().pk,
        "number": 1,
        "app_label": "pipeline",
    }
    return lambda name: others | {"pk": next((each.pk for start, each in things.items() if name.startswith(start)), 0)}


def outcome(client, method, address):
    """What became of a request, which is then undone."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(address)
        transaction.set_rollback(True)
    wrote = any(query["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for query in queries)
    is_sent_to_sign_in = response.get("Location", "").startswith(f"{reverse('admin:login')}?next=")
    if response.status_code in (403, 405) or is_sent_to_sign_in:
        return "refused after a write" if wrote else "refused"
    if wrote and method == "get":
        return "written by a GET"
    return "allowed" if response.status_code < 400 else response.status_code


def test_the_table_has_every_address_of_the_desk():
    assert sorted(each.name for each in addresses()) == sorted(LEAST)


def test_every_role_against_every_page_and_action(newsroom, monkeypatch):
    monkeypatch.setattr("pipeline.actions.search.write_variables", lambda *_: None)  # No rollback undoes a file.
    arguments = furnish(newsroom)
    clients = {"anyone": Client(), **{role: signed_in(role) for role in RANKS[1:]}}
    wrong = []
    for pattern in addresses():
        values = arguments(pattern.name)
        address = reverse(
            f"admin:{pattern.name}", kwargs={key: values[key] for key in pattern.pattern.regex.groupindex}
        )
        for method, least in LEAST[pattern.name].items():
            for role in ["admin"] if least == "-" else RANKS:
                is_allowed = least != "-" and RANKS.index(role) >= RANKS.index(least) and pattern.name not in BY_LINK
                client = signed_in(role) if pattern.name == "logout" and role != "anyone" else clients[role]
                if (found := outcome(client, method, address)) != ("allowed" if is_allowed else "refused"):
                    wrong.append((role, method, pattern.name, found))
    assert wrong == []


def test_no_post_is_taken_without_its_csrf_token(db):
    client = signed_in("admin", enforce_csrf_checks=True)
    for pattern in addresses():
        values = {key: "auth" if key == "app_label" else 1 for key in pattern.pattern.regex.groupindex}
        assert client.post(reverse(f"admin:{pattern.name}", kwargs=values)).status_code == 403, pattern.name
