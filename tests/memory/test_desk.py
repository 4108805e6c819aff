import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from memory import cellar
from memory.models import Entry, Note
from pipeline.actions import memory as actions
from tests.support.people import signed_in

MARKUP = "<img src=x>"


@pytest.fixture
def client(db):
    return signed_in("editor")


def url(name, *arguments):
    return reverse(f"admin:memory_{name}", args=arguments)


def proposal(text, **details):
    edits = [{"before": f"We utilise {MARKUP}", "after": "We use"}]
    cellar.add(
        [entry := cellar.new_entry(text, "preference", status="proposed", origin="project:7", edits=edits, **details)]
    )
    return entry


def test_an_editor_adds_approves_pins_edits_and_forgets(client):
    page = client.post(url("entry_changelist"), {"text": MARKUP, "kind": "fact", "owner": client.user.pk}, follow=True)
    assert "&lt;img src=x&gt;" in page.text and MARKUP not in page.text and Entry.objects.get().owner == client.user
    page = client.post(url("entry_changelist"), {"text": "y" * 300, "kind": "fact"})
    assert "280 characters" in page.text and "y" * 300 in page.text

    entry = proposal("Prefer short words.")
    page = client.get(url("entry_changelist"), {"show": "waiting", "q": "SHORT\0"})
    assert "<del>We utilise &lt;img src=x&gt;</del>" in page.text and "project 7" in page.text
    assert client.get(url("entry_approve", entry.pk)).status_code == 405
    client.post(url("entry_approve", entry.pk)), client.post(url("entry_pin", entry.pk))
    client.post(url("entry_change", entry.pk), {"text": "Plain words.", "kind": "pattern", "owner": client.user.pk})
    assert Entry.objects.get(text="Plain words.", kind="pattern", pinned=True, owner=client.user, status="active")
    client.post(url("entry_forget", entry.pk))
    assert "Plain words." not in client.get(url("entry_changelist")).text


def test_a_note_that_changed_meanwhile_is_shown_beside_what_was_typed(client, colleague):
    assert "rich tapestry" in client.get(url("note_add"), {"kind": "banned_phrases"}).text
    client.post(url("note_add") + "?kind=style_guide", {"text": 'Use "to", not "in order to".'})
    assert "“to”, not “in order to”" in client.get(url("note_changelist")).text
    note = Note.objects.get()
    actions.edit_note(note.pk, "Their words.", by=colleague)

    page = client.post(url("note_change", note.pk), {"text": "My words.", "version": 1})

    assert "Their words." in page.text and "My words." in page.text and 'name="version" value="2"' in page.text
    client.post(url("note_change", note.pk), {"text": "Both.", "version": 2})
    assert "<del>Their words.</del>" in client.get(url("note_version", note.pk, 3)).text
    client.post(url("note_restore", note.pk, 2))
    assert Note.objects.get().text == "Their words."


def test_no_page_shows_another_editors_memory(client, colleague):
    entry = proposal("A secret.", owner=colleague)
    note = actions.add_note("topic", "A secret.", title="Mine", owner=colleague, by=colleague)
    actions.add_note("voice", "A secret.", owner=colleague, by=colleague)

    for address in (url("entry_changelist") + "?show=waiting", url("note_changelist"), url("note_topics")):
        assert "A secret." in signed_in("admin").get(address).text and "A secret." not in client.get(address).text
    assert client.post(url("entry_approve", entry.pk)).status_code == 404
    for address in (url("entry_change", entry.pk), url("note_change", note.pk), url("note_version", note.pk, 1)):
        assert client.get(address).status_code == 404
    assert client.get(url("entry_export"), {"owner": colleague.pk}).status_code == 403


def test_import_and_export(client):
    def upload(**files):
        uploads = [SimpleUploadedFile(f"{name}.md", text) for name, text in files.items()]
        return client.post(url("entry_files"), {"uploads": uploads, "others": "sample"}, follow=True).text

    assert "cellar.md:1:" in upload(cellar=b"Loose words.") and "required" in upload()
    assert "2 added" in upload(voice=b"Dry.", rain=b"It rained.")
    archive = zipfile.ZipFile(io.BytesIO(client.get(url("entry_export")).content))
    assert archive.read("samples/rain.md") == b"# rain\n\nIt rained.\n"


def test_queries_do_not_grow_with_rows(client):
    note = actions.add_note("voice", "Dry.", by=client.user)
    pages = [url("entry_changelist") + "?show=waiting", url("note_changelist"), url("note_topics")]

    def queries_with(numbers):
        for at in numbers:
            proposal(f"Entry {at}.", owner=client.user)
            actions.edit_note(note.pk, str(at), by=client.user)
            for kind in Note.TITLED:
                actions.add_note(kind, "Text.", title=str(at), owner=client.user, by=client.user)
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(page).status_code for page in (*pages, url("note_change", note.pk))} == {200}
        return len(queries)

    assert queries_with(range(1)) == queries_with(range(1, 6))
