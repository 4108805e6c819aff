import random

import pytest

from pipeline.agents.output import InvalidOutput
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.schemas import Edit

BLOCKS = [
    "# Title",
    "One  line\nand another.",
    "- a\n\n- b",
    "```\ncode\n\nmore\n```",
    "| a |\n|---|\n| 1 |",
    "> Quoted.",
]


def edit(action, paragraph, text=""):
    return Edit(action=action, paragraph=paragraph, text=text)


def test_a_list_table_or_code_block_is_one_paragraph():
    paragraphs = Paragraphs("\n\n".join(BLOCKS))

    assert paragraphs.numbered() == "\n\n".join(f"¶{number} {block}" for number, block in enumerate(BLOCKS, 1))
    assert [paragraphs.number_at(line) for line in (1, 3, 4, 8)] == [1, 2, 2, 3]


def test_edits_name_paragraphs_by_their_old_numbers_and_leave_the_rest_alone():
    for seed in range(200):
        draw = random.Random(seed)
        edits, expected = [], []
        for number, block in enumerate(BLOCKS, 1):
            action = draw.choice([None, None, "replace", "delete"])
            edits += [edit(action, number, f"¶{number} New {number}.")] if action else []
            expected += {None: [block], "replace": [f"New {number}."], "delete": []}[action]
            if draw.random() < 0.2:
                edits.append(edit("insert_after", number, f"After {number}."))
                expected.append(f"After {number}.")
        draw.shuffle(edits)

        assert Paragraphs("\n\n".join(BLOCKS) + "\n").edited(edits).strip() == "\n\n".join(expected)


def test_a_heading_replaced_by_prose_does_not_run_into_its_neighbours():
    assert Paragraphs("One.\n## Two\nThree.").edited([edit("replace", 2, "Two.")]) == "One.\n\nTwo.\n\nThree."


@pytest.mark.parametrize(
    "edits",
    [
        [edit("delete", 0)],
        [edit("delete", 1), edit("replace", 1, "A.")],
        [edit("replace", 1)],
        [edit("delete", 1), edit("delete", 2)],
    ],
)
def test_edits_that_cannot_be_meant_are_refused(edits):
    with pytest.raises(InvalidOutput):
        Paragraphs("One.\n\nTwo.").check(edits)
