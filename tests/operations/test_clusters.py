from tests.benchmarks.clusters import STEPS, two_workers


def test_workers_that_share_only_a_database_finish_the_runs_of_one_that_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("PENSIEVE_LEASE_SECONDS", "4")
    with two_workers(tmp_path, reply_seconds=0) as trial:
        result = trial.kill_one(6)

    assert result["runs"] == {"completed": 6}
    assert (sum(result["stages_saved_by"].values()), result["stages_saved_twice"]) == (6 * len(STEPS), 0)
    assert set(result["stages_saved_by"]) == {"a", "b"}
    assert result["calls_repeated"] == result["runs_taken_over"] == result["runs_it_held"] >= 3
    assert not any("Signature" in log.read_text() for log in tmp_path.glob("*/workspace/pensieve.log"))
