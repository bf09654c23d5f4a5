"""The promises hold after every step of a random story of appends, rewrites, verbs and kills, for every agent.

A seed replays its story. STORIES=100-140 runs others than the usual few; see CONTRIBUTING.md.
"""

import os
import random
import re
import shutil
import uuid
from collections import Counter

import pytest
from hosts import data

from afterlog.archive import tombstones
from afterlog.archive.folder import Folder
from drivers import DRIVERS, OUTPUT_TOKENS
from fakes import expand
from sandbox import tree, write

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

STEPS = 30
FIRST, _, LAST = (os.environ.get("STORIES") or f"0-{len(DRIVERS) - 1}").partition("-")
TAG = re.compile(rb"\b(?:ask|answer|result|event)-[0-9]+\b")  # every text that is written has one of its own
KILL_AT = ("fsync", "/^rename", "/^unlink", "/^mkdir", "flock")


def tags(contents):
    return {tag for content in contents for tag in TAG.findall(content)}


def committed(root, session):
    """A session's files as our commands see them, also after a kill."""
    folder = Folder(str(root), session)
    return {name: b"".join(folder.content(name)) for name in folder.names()}


class Session:
    """What the agent has written of one session, and what has become of it."""

    def __init__(self, driver, variable):
        self.driver, self.id, self.variable = driver, driver.session, variable
        self.turns, self.sources = [], {driver.source}
        self.kept, self.pulled = set(), set()  # the tags that have been seen on each host
        self.masked = set()  # the tags whose value has been seen masked
        self.is_in_step = self.is_forgotten = False

    def offered(self):
        """The tags in the agent's files."""
        present = [source for source in self.sources if source.exists()]
        sides = (side for source in present for side in source.with_suffix("").glob("tool-results/*.txt"))
        return tags(path.read_bytes() for path in (*present, *sides))


class Story:
    def __init__(self, seed, here, there, remote):
        self.rng, self.here, self.there, self.remote = random.Random(seed), here, there, remote
        self.agent = list(DRIVERS)[seed % len(DRIVERS)]
        self.sessions, self.count, self.values_by_tag = [], 0, {}
        self.phrases = [self.word() for _ in range(3)]  # no rule knows these
        self.rescrubbed, self.half_rescrubbed = set(), set()
        self.is_pushed = False  # and nothing has happened since
        here.wire()
        self.begin(self.agent)

    def word(self):
        return expand("{lower:20}", self.rng)

    def text(self, kind, session):
        self.count += 1
        tag, value = f"{kind}-{self.count}", self.rng.choice([*self.phrases, session.variable, session.variable])
        self.values_by_tag[tag.encode()] = value.encode()
        return f"{tag} has {value} and {self.here.secret()} in it"

    def turn(self, session):
        return session.driver.turn(self.text("ask", session), self.text("answer", session))

    def run(self, host, program, *arguments, may_die=True, kill=None, **options):
        """Gives None if some process of it was killed, just before a call that changes the disk."""
        trace = write(host.top / "trace", "")
        if kill or (may_die and self.rng.random() < 0.35):
            call, number = kill or (self.rng.choice(KILL_AT), self.rng.choice([1, 1, 2, 2, 3, 4, 5, 6, 8]))
            inject = f"inject={call}:signal=KILL:when={number}"
            host.wrapper = ["strace", "-f", "-o", trace, "-e", f"trace={call}", "-e", inject]
        done = host.run(program, *arguments, code=None, **options)
        was_killed, wrapper, host.wrapper = b"killed by SIGKILL" in trace.read_bytes(), host.wrapper, []
        print("   ", program, *arguments, "->", wrapper[-1] if was_killed else done.returncode, done.stderr.decode())
        assert b"Traceback" not in done.stderr and b"internal error" not in done.stderr
        return None if was_killed else done

    def verb(self, *arguments, host=None, **options):
        """Says whether it ran to its end, and then it must have worked."""
        done = self.run(host or self.here, "bin/afterlog", *arguments, **options)
        assert not done or done.returncode == 0, done.stdout
        return bool(done)

    # What the agent does

    def begin(self, agent):
        name = str(uuid.UUID(int=self.rng.getrandbits(128), version=4))
        self.sessions.append(session := Session(DRIVERS[agent](self.here, name), self.word()))
        self.rewrite(session)

    def append(self, session):
        if not session.driver.source.exists():
            return self.restore(session)
        session.turns.append(self.turn(session))
        session.driver.go_on(session.turns[-1])
        session.is_in_step = False
        if session.driver.name == "claude" and self.rng.random() < 0.5:
            result = session.driver.source.with_suffix("") / f"tool-results/{self.count}.txt"
            write(result, self.text("result", session))

    def rewrite(self, session):
        kept = [turn for turn in session.turns if self.rng.random() < 0.7]
        if not kept or self.rng.random() < 0.7:
            kept.insert(self.rng.randint(0, len(kept)), self.turn(session))
        session.turns, session.is_in_step = kept, False
        session.driver.begin(*kept)

    def move(self, session):
        """Goes on in another file, and leaves the last one behind."""
        driver = session.driver
        driver.source = driver.first_source() if driver.source == driver.second_source() else driver.second_source()
        session.sources.add(driver.source)
        self.rewrite(session)

    def clean_up(self, session):
        for source in session.sources:
            source.unlink(missing_ok=True)
            shutil.rmtree(source.with_suffix(""), ignore_errors=True)

    def hook(self, session):
        if not session.driver.source.exists():
            return
        event = self.rng.choice([None, None, "SessionEnd"])
        payload = session.driver.payload(event, last_assistant_message=(said := self.text("event", session)))
        arguments = ("hooks/capture", "--wait", "--agent", session.driver.name)
        if done := self.run(self.here, *arguments, stdin=payload, env={"DB_PASSWORD": session.variable}):
            assert (done.returncode, done.stdout) == (0, b"")
            if not session.is_forgotten:
                files = committed(self.here.root, session.id).values()
                assert done.stderr == b"" and tags([said.encode()]) <= tags(files)
                assert not any(session.variable.encode() in content for content in files)
                session.is_in_step = True

    # What the user does

    def sweep(self, _session, may_die=True):
        if not self.verb("sweep", "--all", may_die=may_die):
            return
        spent = {row["key"]: row["output_tokens"] for row in self.here.json("usage", "--by", "session")}
        for session in self.sessions:
            session.is_in_step = True
            held = tags(committed(self.here.root, session.id).values())
            assert spent.get(session.id, 0) == OUTPUT_TOKENS * sum(tag.startswith(b"answer") for tag in held)
            assert not (session.is_forgotten and (self.here.root / session.id).exists())
        (status,) = self.here.json("status", code=None)
        # A source that was deleted after a kill is a loss, which stands until the user clears it.
        offering = {session.id for session in self.sessions if session.offered()}
        assert not offering & {refusal["session_id"] for refusal in status["refusals"]}
        assert not status["incomplete"] and (self.half_rescrubbed or not status["problems"]), status

    def rescrub(self, _session):
        self.rescrub_value(self.rng.choice(self.phrases))

    def rescrub_value(self, value, may_die=True):
        if not self.here.root.exists():
            return
        if self.verb("rescrub", "-", stdin=value.encode(), may_die=may_die):
            self.rescrubbed.add(value)
            self.half_rescrubbed.discard(value)
        else:
            self.half_rescrubbed.add(value)

    def forget(self, session):
        if session.kept or session.offered():
            is_done = self.verb("forget", "--yes", session.id)
            session.is_forgotten = tombstones.has(Folder(str(self.here.root), session.id))
            assert not is_done or (session.is_forgotten and not (self.here.root / session.id).exists())

    def restore(self, session):
        if session.is_forgotten or not session.kept:
            return
        self.clean_up(session)
        before = set(self.here.home.rglob("*.jsonl"))
        is_done = self.verb("restore", session.id)
        written = set(self.here.home.rglob("*.jsonl")) - before
        assert written or not is_done
        for source in written:
            session.driver.source, session.is_in_step = source, False
            session.sources.add(source)
            assert tags([source.read_bytes()]) == tags([self.here.copy(session=session.id)])

    def lose_manifest(self, session):
        """And sweeps, as every verb that needs one tells the user to."""
        if session.kept and not session.is_forgotten:
            self.here.path("session.json", session.id).unlink(missing_ok=True)
            self.sweep(session, may_die=False)

    def push(self, _session):
        if not any(session.kept for session in self.sessions):
            return
        if not (done := self.run(self.here, "bin/afterlog", "push", self.remote)):
            return
        if done.returncode:  # what a kill left undone is a reason, until it is done
            self.mend()
            self.verb("push", self.remote, may_die=False)
        self.assert_like_here(self.remote / self.here.name / "alice")
        self.is_pushed = True

    def pull(self, _session):
        if self.is_pushed:
            if self.verb("pull", self.remote, host=self.there):
                self.assert_like_here(self.there.pulled(self.here).parent)
        else:  # the remote may be empty, behind, or halfway through a push
            self.run(self.rng.choice([self.here, self.there]), "bin/afterlog", "pull", self.remote)

    def mend(self):
        self.sweep(None, may_die=False)
        for value in sorted(self.half_rescrubbed):
            self.rescrub_value(value, may_die=False)

    # What must hold

    def assert_like_here(self, root):
        for session in self.sessions:
            files = {} if session.is_forgotten else committed(self.here.root, session.id)
            assert data(root / session.id) == {n: c for n, c in files.items() if n != "trace.log"}
        everything = b"".join(tree(root).values())
        assert not any(value.encode() in everything for value in self.rescrubbed)

    def check(self):
        (status,) = self.here.json("status", code=None)
        incomplete = {session["session_id"] for session in status["incomplete"]}
        for session in self.sessions:
            if session.is_forgotten:
                assert session.id not in incomplete
                continue
            files = committed(self.here.root, session.id)
            self.assert_nothing_is_lost_or_doubled(session, files)
            self.assert_nothing_is_back(session, files)
            is_behind = not session.offered() <= session.kept
            assert not (session.is_in_step and (is_behind or session.id in incomplete)), status
            assert not is_behind or (session.id in incomplete and not status["ok"]), status
        written = b"".join(tree(self.here.root).values()) + b"".join(tree(self.here.state).values())
        assert not any(value.encode() in written for value in self.rescrubbed)
        elsewhere = b"".join([*tree(self.remote).values(), *tree(self.there.root).values()])
        assert not any(secret in elsewhere for secret in self.here.planted)
        self.here.assert_no_secret()

    def assert_nothing_is_lost_or_doubled(self, session, files):
        pulled = committed(self.there.pulled(self.here).parent, session.id)
        assert tags(files.values()) >= session.kept and tags(pulled.values()) >= session.pulled
        session.kept, session.pulled = tags(files.values()), tags(pulled.values())
        for name, content in files.items():
            assert max(Counter(TAG.findall(content)).values(), default=1) == 1, name
        results = [content for content in files.values() if content.startswith(b"result-")]
        assert len(results) == len(tags(results))

    def assert_nothing_is_back(self, session, files):
        everything = b"".join(files.values())
        clear = {tag for tag in session.kept if b"%b has %b" % (tag, self.values_by_tag[tag]) in everything}
        assert not clear & session.masked
        session.masked = session.kept - clear

    def step(self):
        if all(session.is_forgotten for session in self.sessions) or self.rng.random() < 0.04:
            self.begin(self.rng.choice([self.agent, *DRIVERS]))
        weights = {self.append: 8, self.rewrite: 4, self.move: 2, self.clean_up: 1, self.hook: 8, self.sweep: 5}
        weights |= {self.rescrub: 3, self.forget: 1, self.restore: 2, self.lose_manifest: 1, self.push: 4, self.pull: 3}
        (action,) = self.rng.choices(list(weights), list(weights.values()))
        session = self.rng.choice([*self.sessions, self.sessions[-1]])
        print(action.__name__, session.driver.name, session.id[:8])
        self.is_pushed &= action in (self.pull, self.append, self.rewrite, self.move, self.clean_up)
        action(session)
        self.check()

    def end(self):
        self.mend()
        self.check()
        self.verb("verify", may_die=False)
        if any(session.kept for session in self.sessions):
            self.verb("push", self.remote, may_die=False)
            self.verb("pull", self.remote, host=self.there, may_die=False)
            self.assert_like_here(self.there.pulled(self.here).parent)


def test_a_kill_strikes_within_the_pipeline(a, b, tmp_path):
    story = Story(0, a, b, tmp_path / "remote")
    assert not story.verb("sweep", "--all", kill=("fsync", 2))
    assert not list(a.root.glob("*/session.json"))


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_the_promises_hold_after_every_step(a, b, tmp_path, seed):
    story = Story(seed, a, b, tmp_path / "remote")
    for _ in range(STEPS):
        story.step()
    story.end()
