import json

import pytest
from typer.testing import CliRunner

from memory import cellar, notes
from memory.bundles import MAX_BYTES, zipped
from memory.models import Entry, Note
from pensieve.cli.commands import app
from pipeline.actions import memory as actions
from pipeline.errors import BadInput

ODD_TEXTS = ["[pinned] is a label", "\\[x] \\", "# 1. - <!-- abcdef0123 -->", "潮は強い。", "*Stars* and `code`"]


def imported(user, files, **details):
    given = [(name, text if isinstance(text, bytes) else text.encode()) for name, text in files.items()]
    return str(actions.import_memory(given, by=user, **details))


def contents(owner):
    return (
        set(Entry.objects.filter(owner=owner).values_list("text", "kind", "pinned", "status")),
        set(Note.objects.filter(owner=owner).values_list("kind", "title", "text", "status", "reason", "from_outside")),
    )


def test_an_export_comes_back_the_same(editor):
    cellar.add([cellar.new_entry(text, "glossary") for text in ODD_TEXTS])
    cellar.add([cellar.new_entry(status, "fact", status=status, pinned=True) for status in ("proposed", "forgotten")])
    flagged = {"status": "flagged", "reason": "Withdrawn:\n---\nwrong", "from_outside": True}
    written = [("topic", "../C++", "# Own heading\n\nText"), ("topic", "C#", "---\na: b\n---"), ("sample", "雨", "")]
    notes.add([*(notes.new_note(*note, **flagged) for note in written), notes.new_note("voice", "", "# Dry")], "")

    files = actions.export_memory(by=editor)

    assert {"cellar.md", "identity/voice.md", "identity/banned_phrases.md", "topics/c.md", "samples/雨.md"} < set(files)
    assert imported(editor, files) == "0 added, 0 changed, 12 unchanged"
    imported(editor, {"memory.ZIP": zipped(files | {"__MACOSX/._cellar.md": "\0", "a.png": ""})}, owner=editor)
    assert contents(editor) == contents(None)


def test_edits_of_an_export_change_memory_in_place(editor):
    kept, gone = (actions.add_entry(text, "fact", by=editor) for text in ("Tides are weak.", "Bees swarm."))
    note = actions.add_note("topic", "One.", title="Tides", by=editor)
    files = actions.export_memory(by=editor)
    edited = (
        files["cellar.md"].replace("Tides are weak", "[pinned] Tides are strong").replace("Bees", "[forgotten] Bees")
    )

    tally = imported(editor, {"cellar.md": f"{edited}- Ebb: the falling tide.", "renamed.md": "# Tides\nTwo."})

    assert tally == "1 added, 3 changed, 0 unchanged"
    assert Entry.objects.get(pinned=True, text="Tides are strong.") == kept
    assert Entry.objects.get(status="forgotten") == gone
    assert list(note.versions.values_list("text", flat=True)) == ["Two.", "One."]


def test_files_are_read_as_people_save_them(editor):
    entries = "\ufeffPREFERENCES\n---\n*\tUse British\n  spelling.\n\n### Fact:\n1) [Pinned]\xa0Café"
    files = {
        "Cellar (1).MD": entries.replace("\n", "\r\n"),
        "Style Guide.txt": "\ufeffBe plain.\r\nBe brief.",
        "notes/tidal-power.md": "Strong.",
        "b.md": "---\nTitle: Waves\ntags: [sea]\n---\nHigh.",
    }

    imported(editor, files)

    entries, written = contents(None)
    assert entries == {("Use British spelling.", "preference", False, "active"), ("Café", "fact", True, "active")}
    assert {note[:3] for note in written} == {
        ("style_guide", "Style guide", "Be plain.\nBe brief."),
        ("topic", "tidal power", "Strong."),
        ("topic", "Waves", "High."),
    }


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cellar.md", "## Facts\n- Fine.\n\nA paragraph.", "cellar.md:4: Begin an entry with '- '"),
        ("cellar.md", "- No heading.", "cellar.md:1: Put this entry under"),
        ("cellar.md", f"## Facts\n- {'x' * 300}", "cellar.md:2: An entry may have 280"),
        ("voice.md", "Café".encode("cp1252"), "voice.md is not UTF-8"),
        ("voice.md", "Dry".encode("utf-16-le"), "voice.md is not UTF-8"),
        ("voice.md", "x" * 100_001, "voice.md: A note may have 100,000"),
        ("other.md", "# Good\nAgain.", "good.md and other.md are both"),
        ("voice.md", "", "voice.md is empty"),
        ("voice.docx", "PK", "Give Markdown files"),
        ("big.zip", lambda: zipped({"a.md": " " * (MAX_BYTES + 1)}), "50 MB"),
    ],
    ids=range(10),
)
def test_one_bad_file_names_its_cause_and_changes_nothing(editor, name, text, message):
    with pytest.raises(BadInput, match=message):
        imported(editor, {"good.md": "Fine.", name: text() if callable(text) else text})

    assert contents(None) == (set(), set())


def test_memory_from_the_terminal(editor, tmp_path, monkeypatch):
    monkeypatch.setattr("pensieve.workspace.open_workspace", lambda: None)

    def memory(*arguments, status=0):
        result = CliRunner().invoke(app, ["memory", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    entry = json.loads(memory("add", "Use Brtish spelling.", "--user", "editor", "--json"))["id"]
    assert "[@editor] Use British" in memory("edit", entry, "Use British spelling.")
    assert "British" not in memory("recall", "Tides") and "British" in memory("recall", "Tides", "--user", "editor")
    assert "There is no entry 999999" in memory("forget", entry, 999_999, status=2)
    assert "[pinned] Use" in memory("move", entry) + memory("pin", entry)
    assert "[forgotten]" in memory("forget", entry) and "British" not in memory("list")
    assert "British" in memory("list", "--forgotten") and "[forgotten]" not in memory("approve", entry)

    memory("export", tmp_path / "out")
    assert "exists already" in memory("export", tmp_path / "out", status=2)
    (file := tmp_path / "out/tides.md").write_text("Tides are strong.")
    assert memory("import", tmp_path / "out") == "1 added, 0 changed, 2 unchanged\n"
    assert "Cannot read" in memory("import", tmp_path / "none.md", status=2)
    (note,) = (each["id"] for each in json.loads(memory("notes", "list", "--json")))
    file.write_text("Tides are weak.")
    assert "version 2" in memory("notes", "edit", note, file) and "weak" in memory("recall", "A tide")
    assert "version 3" in memory("notes", "restore", note, 1) and "strong" in memory("notes", "show", note)
    assert "Edited, by operator" in memory("notes", "history", note)
    assert "[@editor]" in memory("notes", "move", note, "--user", "editor")
    assert "deleted" in memory("notes", "forget", note) and not Note.objects.exists()
