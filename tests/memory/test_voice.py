import pytest

from memory.edits import edits_between, telling
from memory.identity import rules_for
from memory.rules import STOCK_PHRASES, read_rules
from memory.voice import breaches
from pipeline.actions import memory as actions

GUIDE = """# Style
- Use "use", not "utilis*" or "leverage".
* Never write “very”, “非常に”
1. Write "GitHub", not "Github"
Use "Acme Corp", not "Acme".
Avoid "quite" unless you mean it.
Allow "game-changer".
Longest sentence: 12 words
"""
RULES = read_rules((STOCK_PHRASES,), (GUIDE,))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("# Title\n\nIt’s worth\nnoting that she DELVES into it.", [(3, "It’s worth noting"), (4, "DELVES into")]),
        ("\ufeffOne.\r\n\r\n- two\r\n  a *testament* to it", [(4, "a *testament* to")]),
        ("| a | b |\n|---|---|\n| c | very |", [(3, "very")]),
        ("We're utilising Github, it's Acme's.", [(1, "utilising"), (1, "Github"), (1, "Acme")]),
        ("これは非常に良い。", [(1, "非常に")]),
        ("Every GitHub game-changer at Acme Corp is quite good.", []),
        ("He said \"very good\", “very bad”, 'it's very odd' and 「非常に」.", []),
        ("> very\nvery\n\n```\nvery\n```\n\n    very\n\n`very` [a](/very) https://a.example/very", []),
        ('A 5" disk is very small, and a 3" disk too.', [(1, "very")]),
        ("Short. One two three four five six seven eight nine ten 1.5 twelve [S1, S2].", []),
        ('She said "one two three four five six seven eight nine ten eleven twelve" twice.', []),
        ("Short.\nA b c d e f g h i j k l m.", [(2, "A b c d e f g h i j k l m")]),
    ],
)
def test_breaches_are_found_in_the_writers_own_words_only(text, found):
    assert [(breach.line, breach.words) for breach in breaches(text, RULES)] == found


def test_a_breach_says_what_to_do():
    assert [breach.rule for breach in breaches("We leverage very little.", RULES)] == [
        'Write "use", not "leverage".',
        'Do not write "very". Cut it, or say the thing plainly.',
    ]


def test_the_stock_phrases_are_banned_until_the_shared_list_is_edited(editor):
    actions.add_note("banned_phrases", "- synergy", owner=editor, by=editor)
    assert {"rich tapestry", "synergy"} < set(rules_for(editor.pk).banned_phrases)

    actions.add_note("banned_phrases", '"paradigm"\n***', by=editor)
    assert rules_for(editor.pk).banned_phrases == ("paradigm", "synergy")


@pytest.mark.parametrize(
    ("before", "after", "number"),
    [
        ("Teh tide is recieved in 2024", "The tide is received in 2025.", 0),
        ("Tides  rise.\n\nAnd fall.", "Tides rise.\nAnd fall.\n", 0),
        ("The color.\nThe labor.\nThe harbor.", "The colour.\nThe labour.\nThe harbour.", 3),
        ("We utilise tides.\nSame.\nIn conclusion, yes.", "We use tides.\nSame.", 2),
        ("潮は本当にとても強いのです。", "潮は強いのです。", 1),
    ],
)
def test_an_edit_tells_of_taste_unless_it_only_mends_a_slip(before, after, number):
    assert len(telling(list(edits_between(before, after)))) == number
