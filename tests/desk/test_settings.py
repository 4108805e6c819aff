import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pipeline.actions.permissions import operator
from pipeline.actions.workspace import change_setting, save_configuration, save_program
from pipeline.admin.settings import configuration as settings_pages
from pipeline.admin.settings.program import EXAMPLE
from pipeline.models import Configuration, Event, Program, Run

SETTINGS, PROGRAM = "/admin/pipeline/configuration/", "/admin/pipeline/program/"


def as_shown(client):
    """What a browser would send if nothing were touched."""
    form = client.get(SETTINGS).context["form"]
    return {field.name: field.value() for field in form if field.value() is not None and field.value() is not False}


def test_the_form_saves_only_what_was_changed_in_it(as_admin):
    save_configuration(settings_pages.EXAMPLE + "# Ours\n", "config.yaml", by=operator())
    assert "without its comments" in as_admin.get(SETTINGS).text
    shown = as_shown(as_admin)
    as_admin.post(SETTINGS, shown)
    assert Configuration.objects.count() == 1
    change_setting("budget.month", "7", by=operator())
    del shown["memory__enabled"]

    as_admin.post(SETTINGS, shown | {"schedule__enabled": "on", "schedule__hour": 9, "blog__title": "2027"})

    config = Configuration.current()
    assert (config.schedule.enabled, config.schedule.hour, config.memory.enabled) == (True, 9, False)
    assert (config.blog.title, config.budget.month, config.budget.run) == ("2027", 7, 5)
    assert config.pipeline == {"research": {"iterations": 3}}


def test_a_bad_value_saves_nothing_and_keeps_the_rest(as_admin):
    page = as_admin.post(SETTINGS, as_shown(as_admin) | {"budget__run": "-1", "blog__title": "Kept"}).text

    assert "Nothing was saved" in page
    assert 'value="Kept"' in page
    assert not Configuration.objects.exists()


def test_a_refused_upload_lands_in_the_editor_with_its_line(as_admin):
    upload = SimpleUploadedFile("mine.yml", b"# <b>Mine</b>\nbudget:\n  mnth: 5\n")

    page = as_admin.post(SETTINGS + "edit/", {"upload": upload}).text

    assert "config.yaml:3: Unknown key" in page
    assert 'data-selects-line="3"' in page
    assert "# &lt;b&gt;Mine&lt;/b&gt;\nbudget:" in page
    assert not Configuration.objects.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\xff\xfe#\0", "not UTF-8"), (b"#\0 \0", "not UTF-8"), (b"#" * 1_000_001, "over the limit")],
    ids=["UTF-16", "UTF-16 without a mark", "too large"],
)
def test_a_file_that_cannot_be_read_says_why(as_admin, content, cause):
    assert cause in as_admin.post(PROGRAM + "edit/", {"upload": SimpleUploadedFile("program.md", content)}).text


def test_a_program_is_the_same_typed_or_uploaded_from_windows(as_admin):
    windows = EXAMPLE.replace("\n", "\r\n")
    as_admin.post(PROGRAM + "edit/", {"text": windows})
    upload = SimpleUploadedFile("Program.MD", windows.encode("utf-8-sig"))
    as_admin.post(PROGRAM + "edit/", {"upload": upload, "version": Program.objects.get().pk})

    assert [version.text for version in Program.objects.all()] == [EXAMPLE, EXAMPLE]
    assert Program.read(Program.objects.last()).thresholds["min_words"] == 1200
    assert as_admin.get(PROGRAM + "download/").text == EXAMPLE


def test_an_edit_does_not_silently_replace_a_newer_version(as_admin):
    theirs = save_program("Theirs", "program.md", by=operator())

    refused = as_admin.post(PROGRAM + "edit/", {"text": "Mine", "version": ""})

    assert "Someone saved another version" in refused.text
    assert Program.current_text() == "Theirs"
    assert refused.context["form"]["version"].value() == str(theirs.pk)
    as_admin.post(PROGRAM + "edit/", {"text": "Mine", "version": theirs.pk})
    assert Program.current_text() == "Mine"


def test_editors_read_the_program_and_its_history_and_admins_restore(as_admin, as_editor):
    first = save_program("Tides\n", "program.md", by=operator())
    second = save_program("<script>x</script> ![a](http://127.0.0.1/a.png)\n", "program.md", by=operator())

    diff, shown = as_editor.get(f"{PROGRAM}history/{second.pk}/").text, as_editor.get(PROGRAM).text

    assert "<del>− Tides</del><ins>+ &lt;script&gt;" in diff
    assert "<script>x" not in shown
    assert 'src="http' not in shown
    restore = f"{PROGRAM}history/{first.pk}/restore/"
    assert [as_editor.post(restore).status_code, as_admin.get(restore).status_code] == [403, 405]
    assert as_editor.get(SETTINGS).status_code == as_editor.get(PROGRAM + "edit/").status_code == 403
    as_admin.post(restore)
    assert (Program.current_text(), Program.objects.count()) == ("Tides\n", 3)


def test_run_now_starts_the_daily_flow_with_its_preset(as_editor, as_researcher):
    change_setting("schedule.preset", "supervised", by=operator())
    assert as_researcher.post(PROGRAM + "run-now/").status_code == 403
    assert "nothing to write about" in as_editor.post(PROGRAM + "run-now/", follow=True).text
    save_program("## Tier 1\n- Grid storage", "program.md", by=operator())

    assert "has started" in as_editor.post(PROGRAM + "run-now/", follow=True).text

    project = Run.objects.get().project
    assert (project.flow, project.preset, project.brief, project.owner) == (
        "research-blog",
        "supervised",
        "",
        as_editor.user,
    )


def test_history_tells_versions_apart(as_admin):
    for topic in ("Tidal power", "Heat pumps"):
        save_program(f"## Tier 1\n- {topic}\n", "program.md", by=as_admin.user)

    rows = as_admin.get("/admin/pipeline/program/history/").context["rows"]

    assert [row[1:] for row in rows] == [("Heat pumps", "Tidal power"), ("Tier 1 · Tidal power", "")]


def test_the_audit_trail_names_a_post_and_not_its_folder(as_admin):
    Event.objects.create(kind=Event.Kind.WITHDRAWN, actor=as_admin.user, subject="/srv/site/notes/tides.mdx")

    page = as_admin.get("/admin/pipeline/event/").text

    assert ">tides<" in page
    assert "/srv/" not in page
