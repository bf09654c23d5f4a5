"""A sweep as the last step of a job, which ends before detached workers would."""

from sandbox import write


def test_a_sweep_waits_for_a_slow_worker_but_not_for_ever(box):
    write(box.source(), box.turns())
    box.capture()
    gate = box.top / "gate"
    slow = {"AFTERLOG_FILTER": f"until [ -e '{gate}' ]; do sleep 0.05; done; cat"}
    box.hook("UserPromptSubmit", wait=False, env=slow, prompt="the last words")

    assert b"still at work after 1 s" in box.run("bin/afterlog", "sweep", "--wait", "1").stderr
    with box.start("bin/afterlog", "sweep") as sweep:
        assert b"waiting for the hooks" in sweep.stderr.readline()
        gate.touch()
        assert (sweep.communicate()[1], sweep.returncode) == (b"", 0)
    assert any(b"the last words" in path.read_bytes() for path in (box.path().parent).glob("*.jsonl"))
