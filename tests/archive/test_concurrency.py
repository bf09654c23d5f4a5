"""Many hooks, sweeps and readers at once."""

from concurrent.futures import ThreadPoolExecutor

from sandbox import RESPONSES, SESSION, append, records, replies, tree, write

HOOKS = 48


def fire(box, event, session=SESSION, **fields):
    """Starts a detached hook and does not wait for even its foreground."""
    process = box.start("hooks/capture")
    process.stdin.write(box.payload(event, session, **fields))
    process.stdin.close()
    return process


def assert_quiet(processes):
    for process in processes:
        with process:
            assert (process.stdout.read(), process.stderr.read(), process.wait()) == (b"", b"", 0)


def numbers(ledger):
    return sorted(event["number"] for event in records(ledger))


def test_48_hooks_with_a_sweep_running_and_the_source_growing(box):
    box.wire()
    source, agent = write(box.source(), box.turns()), write(box.side("subagents/agent-a1.jsonl"), box.turns())
    box.capture("PreCompact")
    turns = [(box.turns(), box.turns()) for _ in range(HOOKS)]

    def sweep_until_the_end():
        while not source.read_bytes().endswith(turns[-1][0]):
            box.afterlog("sweep")
        box.afterlog("sweep")

    with ThreadPoolExecutor() as pool:
        sweeping, hooks = pool.submit(sweep_until_the_end), []
        for number, (turn, aside) in enumerate(turns):
            cut = box.rng.randrange(len(turn))
            append(source, turn[:cut])
            hooks.append(fire(box, "Stop", number=number))
            append(source, turn[cut:])
            append(agent, aside)
        assert_quiet(hooks)
        sweeping.result()
    box.settle()

    box.assert_current()
    assert box.copy(RESPONSES) == replies(box.copy())
    assert box.copy("agents/a1.transcript.jsonl") == box.masked(agent.read_bytes())
    assert numbers(box.copy("_claude_Stop.jsonl")) == list(range(HOOKS))
    assert box.versions() == []
    assert box.manifest()["redactions"] == len(box.planted)
    assert not box.path(".staging").exists()
    box.assert_sound()
    box.afterlog("status")


def test_48_sessions_starting_at_once_give_48_whole_lines(box):
    assert_quiet([fire(box, "SessionStart", f"s{n}", number=n, padding="word " * 2000) for n in range(HOOKS)])
    box.settle()
    assert numbers(box.copy("session_starts_all.jsonl", "data")) == list(range(HOOKS))
    assert not any(name.endswith(".json") for name in tree(box.state / "refusals"))


def test_racing_first_captures_keep_every_event(box):
    write(box.source(), box.turns(3))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: box.capture(number=number), range(6)))
    box.assert_current()
    assert numbers(box.copy("_claude_Stop.jsonl")) == list(range(6))


def sealed(box):
    content = box.payload("Stop")
    for stage in ("payload-parse", "guarded-read", "redact"):
        content = box.run(f"bin/{stage}", stdin=content).stdout
    return content


def test_a_stale_item_is_dropped(box):
    source = write(box.source(), box.turns())
    box.capture()
    append(source, box.turns())
    late = sealed(box)
    append(source, box.turns())
    box.capture()
    assert b"got there first" in box.run("bin/store", stdin=late, code=1).stderr
    box.assert_current()


def test_a_stale_whole_file_does_not_take_the_place_of_a_newer_one(box):
    write(box.source(), box.turns())
    box.capture()
    notes = write(box.side("session-memory/summary.md"), "older\n")
    late = sealed(box)
    write(notes, "newer\n")
    box.capture()
    with box.start("bin/store") as store:
        store.communicate(late)
    assert box.copy("session-memory/summary.md") == b"newer\n"


def test_a_store_that_waits_on_its_pipe_holds_no_lock(box):
    write(box.source(), box.turns() + box.bulk(1))
    stream = sealed(box)
    with box.start("bin/store") as waiting:
        waiting.stdin.write(stream[:-10])
        waiting.stdin.flush()
        box.capture()
        box.assert_current()
        waiting.communicate(stream[-10:])
    box.assert_current()


def test_readers_see_whole_lines_while_a_writer_works(box):
    source = write(box.source(), box.turns())
    box.capture()

    def grow():
        for _ in range(12):
            append(source, box.turns(20))
            box.capture()

    seen = []
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(grow)
        while not writer.done():
            seen.append(box.run("bin/afterlog", "show", SESSION, "--raw").stdout)
            box.assert_sound()
        writer.result()
    assert all(content.endswith(b"\n") and box.copy().startswith(content) for content in seen)
