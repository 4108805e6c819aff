from pipeline.heap import cached_while_busy
from pipeline.tasks.driving import drive


def test_a_worker_forgets_the_sources_that_it_indexed_once_its_runs_have_stopped(newsroom):
    indexed = []
    index = cached_while_busy(8)(indexed.append)
    index("a source")
    index("a source")
    newsroom.start("brew", "A name for a bakery")

    drive()

    index("a source")
    assert indexed == ["a source"] * 2
