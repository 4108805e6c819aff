import json
from pathlib import Path


def test_markdown_from_elsewhere_is_published_in_order_and_marked_unchecked(shell):
    (shell.folder / "b.md").write_text("# Same title\n\nPick one of {1, 2}.")
    (shell.folder / "a.md").write_text("---\ntitle: Same title\ndate: 2020-01-02\n---\nOlder.")

    posts = shell.json("publish", "b.md", "a.md", "--reason", "Import")
    again = shell.json("publish", "b.md", "--reason", "Once more")

    assert [post["slug"] for post in posts] == ["same-title", "same-title-2"]
    assert again == posts[:1]
    assert "checked: false" in Path(posts[0]["path"]).read_text()
    assert len(json.loads((shell.home / "site/content/blog/en/posts.json").read_text())) == 2


def test_one_bad_file_publishes_none(shell):
    (shell.folder / "good.md").write_text("# Good\n\nText.")
    (shell.folder / "untitled.md").write_text("Text.")

    assert "untitled.md" in shell("publish", "good.md", "untitled.md", "--reason", "Import", exits=2).stderr
    assert not (shell.home / "site").exists()


def test_the_program_and_configuration_load_and_save(shell):
    program = "---\nthresholds: {min_words: 900}\n---\n## Tier 1\n\n- Tides\n"
    (shell.folder / "program.md").write_text(program)

    shell("program", "load", "program.md")
    shell("config", "set", "budget.run", "5")
    (shell.folder / "config.yaml").write_text(shell("config", "show").stdout)
    shell("config", "load", "config.yaml")

    assert shell("program", "show").stdout == program
    assert "run: 5" in shell("config", "show").stdout


def test_a_topic_from_the_backlog_is_written_when_none_is_given(shell):
    shell("inject", "Tides", "--tier", "1")

    assert shell.json("write", exits=3)["title"] == "Tides"


def test_a_flow_is_checked_with_file_and_line(shell):
    (shell.folder / "say.md").write_text("Say something.")
    (shell.folder / "mine.yaml").write_text(
        "name: mine\ndeliverable: say.md\nsteps:\n  say:\n    prompt: say.md\n    next: dnoe\n"
    )

    assert shell("flows", "check", "mine.yaml", exits=2).stderr.startswith("mine.yaml:6: There is no step 'dnoe'.")
