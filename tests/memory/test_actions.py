import pytest
from django.core.exceptions import PermissionDenied

from memory import cellar
from memory.models import Entry
from pipeline.actions import memory as actions
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.models import Event
from tests.support.people import person


def test_an_editor_can_neither_see_nor_change_what_is_anothers(editor, colleague):
    entry = actions.add_entry("A secret.", "fact", owner=editor, by=editor).pk
    note = actions.add_note("voice", "A secret.", owner=editor, by=editor).pk
    on_entry = [actions.edit_entry, actions.pin_entry, actions.approve_entry, actions.forget_entry]
    attempts = [
        *((action, entry) for action in on_entry),
        *((action, note) for action in (actions.approve_note, actions.forget_note)),
        *((actions.edit_note, note, "Mine."), (actions.restore_note, note, 1), (actions.note_text, note, 1)),
    ]

    for action, *arguments in attempts:
        with pytest.raises(NotFound):
            action(*arguments, by=colleague)
    for action, pk in [(actions.move_entry, entry), (actions.move_note, note)]:
        with pytest.raises(NotFound):
            action(pk, owner=None, by=colleague)
    for action, *arguments in [
        (actions.add_entry, "A.", "fact"),
        (actions.export_memory,),
        (actions.import_memory, []),
    ]:
        with pytest.raises(PermissionDenied):
            action(*arguments, owner=editor, by=colleague)
        with pytest.raises(PermissionDenied):
            action(*arguments, by=person("researcher"))
    assert not actions.visible_entries(colleague) and actions.visible_entries(person("admin"))
    assert list(Event.objects.values_list("subject", "reason")) == [
        (f"entry {entry}", "Added"),
        (f"note {note}", "Added"),
    ]


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        (" \n", "fact", "cannot be empty"),
        ("x" * 281, "fact", "280 characters, not 281"),
        ("Fine.", "rumour", "Choose one of: fact"),
        ("use  BRITISH spelling", "fact", "says that already"),
    ],
)
def test_a_bad_entry_is_refused(editor, text, kind, message):
    actions.add_entry("Use British spelling.", "preference", by=editor)

    with pytest.raises(BadInput, match=message):
        actions.add_entry(text, kind, by=editor)


def test_an_entry_holds_nothing_that_its_approver_cannot_see(editor):
    assert (
        actions.add_entry("Tides\0 rise.\U000e0041\u202e\n \x1b[32mFast", "Fact", by=editor).text == "Tides rise. Fast"
    )


def test_what_is_known_or_forgotten_is_not_learnt_but_a_person_may_bring_it_back(editor):
    actions.add_entry("The desk's readers are grid planners in Scotland.", "fact", by=editor)
    gone = actions.add_entry("Storage prices fell 14% in 2024.", "fact", by=editor)
    actions.forget_entry(gone.pk, by=editor)
    new = ["Storage prices fell 20% in 2025.", "The desk's readers are not grid planners in Scotland."]
    known = ["Readers of the desk are mostly grid planners in Scotland", "In 2024, the price of storage fell 14%."]

    learnt = cellar.learn(cellar.new_entry(text, "fact", owner=editor) for text in [*known, *new, new[0].upper()])

    assert [entry.text for entry in learnt] == new
    with pytest.raises(InvalidTransition, match="Approve it first"):
        actions.pin_entry(gone.pk, by=editor)
    assert actions.add_entry(gone.text, "fact", by=editor) == Entry.objects.get(pk=gone.pk, status="active")


def test_a_note_keeps_every_version_and_refuses_a_stale_edit(editor, colleague):
    note = actions.add_note("topic", "One.", title="Tides", by=editor)
    actions.edit_note(note.pk, "Two.", version=1, by=colleague)

    with pytest.raises(actions.NoteChanged):
        actions.edit_note(note.pk, "Three.", version=1, by=editor)
    with pytest.raises(BadInput, match="already a note 'Tides'"):
        actions.add_note("topic", "Other.", title="tides", by=editor)
    assert actions.restore_note(note.pk, 1, by=editor).text == "One."
    assert list(note.versions.values_list("text", "author__username")) == [
        ("One.", "editor"),
        ("Two.", "colleague"),
        ("One.", "editor"),
    ]
