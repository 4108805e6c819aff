import csv
import io
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import pytest

from pipeline.actions.lab_log import LabFilter, by_step, over_time
from pipeline.actions.spreadsheets import inert
from pipeline.models import Project, Run, Stage
from tests.benchmarks.crowd import fill

LOG = "/admin/pipeline/stage/"


def exported(client, **filters):
    text = b"".join(client.get(LOG + "export/", filters).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_page_and_export_show_the_same_filtered_stages(as_editor, as_researcher):
    fill(80, 7)
    Run.objects.filter(pk=Run.objects.first().pk).update(offline=True)
    filters = {"flow": "research-blog", "step": "drafting", "verdict": "PASS", "offline": "false"}
    expected = Stage.objects.filter(step="drafting", verdict="PASS", run__offline=False).order_by("-pk")

    page, rows = as_editor.get(LOG, filters).context["page"], exported(as_editor, **filters)

    assert list(page) == list(expected[:50])
    assert [(int(row["run"]), int(row["tokens"])) for row in rows] == list(expected.values_list("run", "tokens"))
    assert len(exported(as_editor)) == 560
    assert as_researcher.get(LOG + "export/").status_code == 403


def test_a_bad_filter_is_named_and_never_ignored(as_editor):
    fill(1)
    for filters in ({"since": "soon"}, {"until": "9999-12-31"}, {"run": "9" * 30}, {"step": "\0"}):
        assert "field-error" in as_editor.get(LOG + "charts/", filters).text
        assert not as_editor.get(LOG, filters).context["page"]
        assert as_editor.get(LOG + "export/", filters).status_code == 400


def test_an_export_holds_no_formula(as_editor):
    fill(1, 1)
    Project.objects.update(title='=HYPERLINK("x"), café')
    Stage.objects.update(agent="@SUM(A1)", metrics={"note": "a;=1+1"})

    (row,) = exported(as_editor)

    assert (row["title"], row["agent"]) == ('\'=HYPERLINK("x"), café', "'@SUM(A1)")
    assert row["metrics"] == '{"note": "a;\'=1+1"}'
    assert [inert(cell) for cell in ("+1", "  -1", "\t=1", "＝1", "a-b", -1)] == [
        "'+1",
        "  '-1",
        "'\t'=1",
        "'＝1",
        "a-b",
        -1,
    ]


@pytest.mark.django_db
@pytest.mark.parametrize("days", [0, 45, 900])
def test_sums_agree_with_adding_up_the_rows(days):
    fill(20, 9, days=days)
    groups = defaultdict(list)
    for stage in Stage.objects.all():
        groups[stage.step].append(stage)

    steps, (_, periods) = by_step(Stage.objects.all()), over_time(Stage.objects.all())

    assert {sums.label for sums in steps} == set(groups)
    for sums in steps:
        stages = groups[sums.label]
        verdicts = [stage.verdict for stage in stages if stage.verdict]
        assert sums.cost_usd == pytest.approx(sum(stage.cost_usd for stage in stages))
        assert sums.pass_percent == round(100 * verdicts.count("PASS") / len(verdicts), 1)
        mean = sum((stage.duration for stage in stages), timedelta()) / len(stages)
        assert abs(sums.mean_duration - mean) < timedelta(milliseconds=1)
    assert sum(sums.stages for sums in periods) == 180
    assert len(periods) <= 16


@pytest.mark.django_db
def test_days_are_the_workspaces_own_and_empty_ones_are_kept(settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    fill(1, 2)
    for stage, day in zip(Stage.objects.all(), (1, 3), strict=True):
        Stage.objects.filter(pk=stage.pk).update(started_at=datetime(2026, 3, day, 20, tzinfo=UTC))

    _, periods = over_time(Stage.objects.all())

    assert [(sums.label, sums.stages) for sums in periods] == [("2026-03-02", 1), ("2026-03-03", 0), ("2026-03-04", 1)]
    assert LabFilter(since=date(2026, 3, 2), until=date(2026, 3, 2)).stages().count() == 1
