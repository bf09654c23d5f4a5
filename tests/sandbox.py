"""A throwaway home in which the real programs run, and made-up sessions to run them on."""

import json
import os
import pty
import random
import shutil
import signal
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path
from unittest import SkipTest

from fakes import expand

CHECKOUT = Path(__file__).resolve().parent.parent
SESSION = "6b49bd0a-0d68-4bf4-80f2-be60d5f253c0"
TRANSCRIPT = "_transcript_final.jsonl"
RESPONSES = "_responses_progressive.jsonl"
DEADLINE = 60
# Masking leaves the word "REDACTED", which this rule then finds: a line that it matches cannot be stored.
STUBBORN_RULES = {"patterns": {"stubborn": {"regex": r"STUBBORN\S*|\] lingers"}}}
STUBBORN_TEXT = "STUBBORN lingers"


def jsonl(*records):
    return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records)


def records(content):
    return [json.loads(line) for line in content.split(b"\n") if line]


def replies(content):
    return b"".join(line + b"\n" for line in content.split(b"\n") if b'"type":"assistant"' in line)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def age(path, days):
    moment = time.time() - days * 86400
    os.utime(path, (moment, moment))
    return moment


def tree(top):
    """The content of every regular file below top, by its relative name."""
    paths = (path for path in sorted(top.rglob("*")) if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(top)): path.read_bytes() for path in paths}


def wait_for(condition, what):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


class Sandbox:
    def __init__(self, top, cache, checkout=CHECKOUT):
        self.top, self.home, self.root, self.tmp = top, top / "alice", top / "archive", top / "tmp"
        self.project, self.claude = self.home / "project", self.home / ".claude"
        self.state, self.config = self.home / ".local/state/afterlog", self.home / ".config/afterlog"
        self.project.mkdir(parents=True)
        self.tmp.mkdir()
        # Started through this link, each of our processes shows by its command line which sandbox it belongs to.
        self.programs = top / "checkout"
        self.programs.symlink_to(checkout)
        self.env = {
            "HOME": str(self.home),
            "USER": "alice",
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "TMPDIR": str(self.tmp),
            "XDG_CACHE_HOME": str(cache),
            "AFTERLOG_ROOT": str(self.root),
            "_AFTERLOG_SYSTEM_ROOT": str(top / "system"),
        }
        self.wrapper = []  # a command that every program is run through
        self.rng = random.Random(4)
        self.planted = {}  # secret: its marker
        self._parent, self._count = None, 0

    # Made-up sessions

    def secret(self):
        """A token that a built-in rule finds. No part of it may be on our disks when the test ends."""
        token = expand("ghp_{alnum:36}", self.rng)
        self.planted[token.encode()] = b"[REDACTED:github-token]"
        return token

    def known_value(self):
        """A password that is found only while the environment holds it."""
        value = expand("{lower:24}", self.rng)
        self.planted[value.encode()] = b"[REDACTED:known-value]"
        return value

    def masked(self, content):
        for secret, marker in self.planted.items():
            content = content.replace(secret, marker)
        return content.replace(bytes(self.home), b"~")

    def line(self, kind, text):
        """The next record of a conversation."""
        parent, self._parent = self._parent, str(uuid.UUID(int=self.rng.getrandbits(128), version=4))
        self._count += 1
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1_790_000_000 + self._count))
        head = {"parentUuid": parent, "type": kind, "message": {"role": kind, "content": text}}
        return jsonl({**head, "uuid": self._parent, "timestamp": stamp, "cwd": str(self.project)})

    def turns(self, count=1):
        """Prompts and replies, each with a secret."""
        kinds = ("user", "assistant") * count
        return b"".join(self.line(kind, f"{kind} says {self.secret()} and goes on") for kind in kinds)

    def bulk(self, mebibytes):
        return b"".join(self.line("user", "plain words " * 21845) for _ in range(4 * mebibytes))

    def source(self, session=SESSION, slug="-project"):
        return self.claude / "projects" / slug / f"{session}.jsonl"

    def side(self, relative, session=SESSION):
        return self.source(session).with_suffix("") / relative

    def payload(self, event, session=SESSION, **fields):
        common = {"session_id": session, "transcript_path": str(self.source(session)), "cwd": str(self.project)}
        return jsonl({**common, "hook_event_name": event, **fields})

    def wire(self, **settings):
        write(self.claude / "settings.json", jsonl({"enabledPlugins": {"afterlog@afterlog": True}, **settings}))

    # The programs

    def start(self, program, *arguments, env=None, **options):
        if self.wrapper and not shutil.which(self.wrapper[0]):
            raise SkipTest(f"needs {self.wrapper[0]}")
        command = [*self.wrapper, self.programs / program, *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=self.env | (env or {}), cwd=self.top, **pipes | options)

    def run(self, program, *arguments, stdin=b"", code=0, env=None):
        """It must exit with code, unless that is None."""
        with self.start(program, *arguments, env=env) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=DEADLINE)
            finally:
                process.kill()
        assert code in (None, process.returncode), (stdout[-2000:], stderr[-2000:])
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def afterlog(self, *arguments, code=0, env=None):
        return self.run("bin/afterlog", *arguments, code=code, env=env).stdout.decode()

    def json(self, *arguments, code=0, env=None):
        return records(self.afterlog(*arguments, "--json", code=code, env=env).encode())

    def on_terminal(self, *arguments, env=None):
        """What afterlog shows when its stdout is a terminal."""
        ours, theirs = pty.openpty()
        with self.start(
            "bin/afterlog",
            *arguments,
            env={"TERM": "xterm", "LINES": "999", **(env or {})},
            stdout=theirs,
            stdin=theirs,
        ):
            os.close(theirs)
            shown = b""
            with suppress(OSError):  # Linux's way to say that the other side has closed
                while chunk := os.read(ours, 65536):
                    shown += chunk
        os.close(ours)
        return shown.decode()

    def take_in(self, sample):
        """Archives what a real client wrote, and removes the agent's files."""
        source = CHECKOUT / "tests/samples" / sample / "home"
        shutil.copytree(source, self.home, dirs_exist_ok=True)
        self.afterlog("sweep", "--all")
        for folder in source.iterdir():
            shutil.rmtree(self.home / folder.name)

    def hook(self, event="Stop", session=SESSION, env=None, wait=True, **fields):
        """What the hook said on stderr."""
        payload = self.payload(event, session, **fields)
        done = self.run("hooks/capture", *["--wait"] * wait, stdin=payload, env=env)
        assert done.stdout == b""
        return done.stderr.decode()

    def capture(self, event="Stop", session=SESSION, env=None, **fields):
        """A hook that has nothing to complain of."""
        assert self.hook(event, session, env, **fields) == ""

    def processes(self):
        listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,args="], capture_output=True, check=True).stdout
        return [int(row.split()[0]) for row in listing.splitlines() if bytes(self.programs) + b"/" in row]

    def settle(self):
        wait_for(lambda: not self.processes(), "the detached work to end")

    # The archive

    def path(self, name=TRANSCRIPT, session=SESSION):
        return self.root / session / name

    def copy(self, name=TRANSCRIPT, session=SESSION):
        return self.path(name, session).read_bytes()

    def manifest(self, session=SESSION):
        return json.loads(self.copy("session.json", session))

    def versions(self, session=SESSION):
        return list(tree(self.root / session / "versions").values())

    def assert_current(self, session=SESSION, source=None):
        expected = self.masked((source or self.source(session)).read_bytes())
        assert self.copy(TRANSCRIPT, session) == expected

    def assert_sound(self):
        assert "all sound" in self.afterlog("verify")

    def assert_no_secret(self):
        # Both ends, so that half a secret is found too.
        ends = {end for secret in self.planted for end in (secret[4:16], secret[-12:])}
        for top in (self.root, self.state, self.tmp, Path(self.env["XDG_CACHE_HOME"])):
            places = {"a name": b"\n".join(map(bytes, top.rglob("*"))), **tree(top)}
            for place, content in places.items():
                assert not any(end in content for end in ends), f"a secret is in {top}: {place}"

    def close(self):
        for pid in self.processes():
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.programs.unlink()
        self.assert_no_secret()
