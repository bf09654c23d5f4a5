"""Files of the first release, kept in fixtures/release-1 with stand-ins for the made-up tokens."""

import json
import os

from compatibility import story
from sandbox import CHECKOUT, tree, write

FIXTURE = CHECKOUT / "tests/fixtures/release-1"
HOME = b"/home/alice"  # where the fixture was made. It is masked as the home of any user named alice

_STAND_INS = {story.token(number).encode(): b"CANARY-%04d" % number for number in range(story.TOKEN_COUNT)}


def freeze(content):
    for token, stand_in in _STAND_INS.items():
        content = content.replace(token, stand_in)
    return content


def thaw(content):
    for token, stand_in in _STAND_INS.items():
        content = content.replace(stand_in, token)
    return content


def recorded(name):
    return json.loads((FIXTURE / f"{name}.json").read_text())


def unpack(part, target):
    """With the permissions and times that git does not keep."""
    times = recorded("times")
    for name, content in tree(FIXTURE / part).items():
        path = write(target / name, thaw(content))
        os.utime(path, ns=(times[f"{part}/{name}"],) * 2)
    for path in (target, *target.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)


def inherit(box):
    """The sandbox as the first release left it: archive, state folder and the agents' files."""
    story.move_in(box)
    unpack("archive", box.root)
    unpack("home", box.home)
    story.new_repository(box)
    write(box.home / ".gemini/tmp/project/.project_root", str(box.project))


def masked(box, content):
    """What the archive should hold of a source's bytes."""
    content = box.masked(content).replace(HOME, b"~").replace(b"TKT-12345", b"[REDACTED:ticket]")
    return content.replace(story.RESCRUBBED.encode(), b"[REDACTED:known-value]")


QUESTIONS = [
    "list",
    "list --host desk",
    "list --team T1 --episode 2026-09-21-episode-7",
    *(f"show {session[:4]}" for session in (*story.AGENTS, story.PULLED)),
    "show c1a0 --version 1",
    "grep shed",
    "usage --by session",
    "secrets",
    "panes --all",
]


def answer(box, question):
    """The rows that a verb gives, as if this sandbox's home were the fixture's."""
    output = box.afterlog(*question.split(), "--json").replace(str(box.home), HOME.decode())
    return [json.loads(line) for line in output.splitlines()]
