"""A sandbox that is one host of several, and a look at a remote from outside afterlog."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from sandbox import SESSION, TRANSCRIPT, Sandbox, append, tree, write

# The real rclone, with its calls counted. Call number $DIE_AT fails instead.
_COUNTING = """#!/bin/sh
echo "$1" >>"$CALLS"
[ $(wc -l <"$CALLS") != "${DIE_AT:-0}" ] || kill -KILL "$PPID" $$
exec "$REAL_RCLONE" "$@"
"""


class Host(Sandbox):
    def __init__(self, top, cache, name, seed):
        super().__init__(top, cache)
        self.name, self._calls = name, top / "calls"
        self.rng.seed(seed)
        write(top / "bin/rclone", _COUNTING).chmod(0o755)
        self.env |= {"AFTERLOG_HOST": name, "PATH": f"{top}/bin:{self.env['PATH']}", "CALLS": str(self._calls)}
        self.env |= {"REAL_RCLONE": os.environ["RCLONE"], "AWS_EC2_METADATA_DISABLED": "true"}

    def work(self, session=SESSION, text=None, event="Stop", **fields):
        """A turn, and the hook at its end."""
        self.source(session).parent.mkdir(parents=True, exist_ok=True)
        append(self.source(session), self.line("user", text) if text else self.turns())
        self.capture(event, session, **{"last_assistant_message": text or f"reply {self._count}", **fields})

    def sync(self, verb, remote, *options, code=0, env=None):
        """All that it printed."""
        self._calls.write_text("")
        done = self.run("bin/afterlog", verb, *options, "--", str(remote), code=code, env=env)
        return (done.stdout + done.stderr).decode()

    def push(self, remote, *options, **more):
        return self.sync("push", remote, *options, **more)

    def pull(self, remote, *options, **more):
        return self.sync("pull", remote, *options, **more)

    def calls(self):
        return self._calls.read_text().split()

    def rescrub(self, value):
        return self.run("bin/afterlog", "rescrub", stdin=value.encode()).stderr.decode()

    def pulled(self, owner, session=SESSION):
        return self.root / ".fleet" / owner.name / "alice" / session

    def listed(self, *options):
        return sorted((row["session_id"], row["host"]) for row in self.json("list", *options))

    def assert_mirrors(self, owner, session=SESSION):
        assert data(self.pulled(owner, session)) == data(owner.root / session) != {}


def data(folder):
    """A session's files, without its bookkeeping."""
    names = tree(folder).items()
    return {n: content for n, content in names if Path(n).name[0] != "." and n not in ("session.json", "trace.log")}


def mentions(top, text):
    """The paths below top that have text in their names or their content."""
    found = (
        path for path in top.rglob("*") if text in path.name or (path.is_file() and text.encode() in path.read_bytes())
    )
    return sorted(str(path.relative_to(top)) for path in found)


def roll_back(folder, saved):
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)


class Remote:
    def __init__(self, text, scratch):
        self.text, self.path, self._scratch = text, Path(text), scratch

    @classmethod
    def on_s3(cls, parameters, path, scratch):
        return cls(":s3" + "".join(f",{name}={value}" for name, value in parameters.items()) + f":{path}", scratch)

    def __str__(self):
        return self.text

    def rclone(self, verb, path, *more, check=True):
        command = [os.environ["RCLONE"], verb, "--retries=1", "--low-level-retries=1", f"{self.text}/{path}", *more]
        environment = {"HOME": str(self._scratch), "PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true"}
        return subprocess.run(command, env=environment, capture_output=True, check=check)

    def names(self):
        return sorted(self.rclone("lsf", "", "-R", "--files-only", check=False).stdout.decode().splitlines())

    def copy(self):
        """A folder with all that is there."""
        if self.text.startswith("/"):
            return self.path
        shutil.rmtree(self._scratch / "copy", ignore_errors=True)
        self.rclone("copy", "", self._scratch / "copy")
        return self._scratch / "copy"

    def file(self, name=TRANSCRIPT, session=SESSION, host="a"):
        return self.copy() / host / "alice" / session / name

    def edit_manifest(self, change, session=SESSION):
        manifest = json.loads(self.file("session.json", session).read_bytes())
        change(manifest)
        write(self.file("session.json", session), json.dumps(manifest))
