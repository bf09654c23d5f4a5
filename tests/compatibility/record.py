"""Makes fixtures/release-1 with the programs of the first release. Linux only.

    git worktree add /tmp/first fa3d272 && make -C /tmp/first
    PYTHONPATH=tests RCLONE=$(command -v rclone) .venv/bin/python -m compatibility.record /tmp/first

Neither checkout may be in /home. Run it only to record more of that release, never to make a test pass.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from compatibility import effects, frozen, interface, story
from compatibility.frozen import FIXTURE
from drivers import Claude
from sandbox import Sandbox, tree, write

# With a /home, process table and boot id of its own, the fixture says nothing of the machine that made it.
_APART = """mount -t tmpfs none /home
echo 00000000-0000-4000-8000-000000000000 >/home/boot
mount --bind /home/boot /proc/sys/kernel/random/boot_id
exec "$@"
"""


def save(name, value):
    write(FIXTURE / f"{name}.json", json.dumps(value, indent=1, sort_keys=True) + "\n")


def record_files(release):
    """The archive, home and remote as the story leaves them, and what passes between the filters."""
    top = Path("/home")
    box, desk = (Sandbox(place, top / "cache", release) for place in (top, top / "desk"))
    story.work(box, "/home/tmux")
    story.work_elsewhere(desk, top / "remote")
    story.connect(box, top / "remote")
    box.afterlog("push", story.REMOTE)
    box.afterlog("pull", story.REMOTE)
    box.assert_no_secret()

    payload = Claude(box, story.CLAUDE).payload("SessionEnd", reason="other")
    job = box.run("bin/payload-parse", stdin=payload).stdout
    times = {}
    shutil.rmtree(box.project / ".git")
    for part, folder in (("archive", box.root), ("home", box.home), ("remote", top / "remote")):
        for name, content in tree(folder).items():
            write(FIXTURE / part / name, frozen.freeze(content))
            times[f"{part}/{name}"] = (folder / name).stat().st_mtime_ns
    save("times", times)

    shutil.rmtree(box.root)
    raw = box.run("bin/guarded-read", stdin=job).stdout
    sealed = box.run("bin/redact", stdin=raw).stdout
    for name, content in (("job", job), ("raw", raw), ("sealed", sealed)):
        write(FIXTURE / "pipes" / name, frozen.freeze(content))


def record_answers(release, scratch):
    def new_box():
        return Sandbox(Path(tempfile.mkdtemp(dir=scratch)), scratch / "cache", release)

    frozen.inherit(box := new_box())
    save("answers", {question: frozen.answer(box, question) for question in frozen.QUESTIONS})

    tours = {tour.__name__: tour(new_box()) for tour in (interface.programs, interface.filters, interface.verbs)}
    tours["fleet"] = interface.fleet(new_box(), new_box())
    save("interface", {name: sorted(facts) for name, facts in tours.items()})

    manual = (release / "man/afterlog-config.5").read_text()
    assert set(re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", manual)) <= effects.SETTINGS.keys()
    changes = {}
    for setting in effects.SETTINGS:
        usual, seen = (effects.observe(new_box(), setting, is_set) for is_set in (False, True))
        changes[setting] = {name: value for name, value in seen.items() if value != usual.get(name)}
        assert changes[setting], f"{setting} shows no effect"
    save("settings", changes)


def main():
    release = Path(sys.argv[1]).resolve()
    if os.getpid() == 1:
        record_files(release)
        return
    shutil.rmtree(FIXTURE, ignore_errors=True)
    unshare = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc"]
    subprocess.run([*unshare, "sh", "-ec", _APART, "sh", sys.executable, "-m", __spec__.name, release], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        record_answers(release, Path(scratch).resolve())


if __name__ == "__main__":
    main()
