from datetime import timedelta

import pytest
from django.core.exceptions import ObjectNotUpdated
from django.forms import model_to_dict

from pipeline.library.sources import add_sources, keep
from pipeline.models import Event, Stage
from pipeline.models.writing import insert, update
from pipeline.web.documents import read_document

ODD = "100%s '); -- 日本"


@pytest.fixture
def run(newsroom):
    return newsroom.start("brew", "A name for a bakery")


def test_rows_are_stored_as_the_orm_stores_them(run):
    values = {"run": run, "step": ODD, "metrics": {ODD: [1.5, None]}, "duration": timedelta(seconds=1.25)}
    ours, theirs = insert(Stage(cycle=1, **values)), Stage.objects.create(cycle=2, **values)
    event = insert(Event(run=run, kind=Event.Kind.EDITED))

    stored = [model_to_dict(Stage.objects.get(pk=each.pk), exclude=["id", "cycle"]) for each in (ours, theirs)]
    assert stored[0] == stored[1]
    assert run.events.get(created_at=event.created_at) == event
    with pytest.raises(TypeError, match="never changes"):
        event.save()


def test_an_update_changes_the_named_fields_of_one_row(run):
    stage, other = (insert(Stage(run=run, step=step)) for step in "ab")
    stage.message, stage.metrics, stage.feedback = ODD, {"words": 3}, "Not named"

    update(stage, "message", "metrics")

    rows = Stage.objects.filter(pk__in=[stage.pk, other.pk]).values_list("message", "metrics", "feedback")
    assert list(rows) == [(ODD, {"words": 3}, ""), ("", {}, "")]
    Stage.objects.filter(pk=stage.pk).delete()
    with pytest.raises(ObjectNotUpdated):
        update(stage, "message")


def test_a_snapshot_keeps_its_first_id_however_often_it_is_added(run):
    def added(*texts):
        snapshots = [keep(read_document(text.encode(), name="a.txt")) for text in texts]
        wanted = [{"snapshot_id": each.pk, "url": "", "requested_url": "", "public": True} for each in snapshots]
        return [(source.cite_id, source.readable_text) for source in add_sources(run.project_id, wanted)]

    assert added("Rye", "Oats", "Rye") == [("S1", "Rye"), ("S2", "Oats"), ("S1", "Rye")]
    assert added("Spelt", "Oats") == [("S3", "Spelt"), ("S2", "Oats")]
