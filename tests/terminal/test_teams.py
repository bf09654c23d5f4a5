"""Each rule that gives a session its team or its episode, and which rule wins."""

import json
import os

import pytest

from afterlog import agents, config
from afterlog.base import dirs
from afterlog.terminal import episode, team

TEAMS = [
    {"id": "pattern", "name_patterns": ["(", "^ops-\\d+"]},
    {"id": "shallow", "folders": ["/srv"]},
    {"id": "deep", "folders": ["/elsewhere", "/srv/app/"], "name_patterns": ["ops"]},
    {"id": "listed", "sessions": ["ops-1", "café"]},
    {"id": "listed-later", "sessions": ["ops-1"], "folders": ["~/work"]},
    {"id": "bare"},
]
FIRST, SECOND = "2026-12-01-episode-1-dawn", "2026-12-02-episode-22"


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    monkeypatch.setattr(config, "_from_file", {})


def save(path, content=None):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content or json.dumps({"version": 1, "teams": TEAMS}, ensure_ascii=False, indent=1).encode())
    return str(path)


def team_of(cwd="/nowhere", names=(), from_tmux=""):
    return tuple(team.resolve(cwd, list(names), from_tmux).values())


@pytest.mark.parametrize(
    ("cwd", "names", "expected"),
    [
        ("/srv/app", ["other", "ops-1"], ("listed", "session")),
        ("/srv/app/src", ["ops-2"], ("deep", "folder")),
        ("/srv/app", [], ("deep", "folder")),
        ("/srv/apple", [], ("shallow", "folder")),
        ("~/work/x", [], ("listed-later", "folder")),
        ("/srvx", ["x", "ops-2"], ("pattern", "name")),
        ("/", ["devops"], ("deep", "name")),
        ("/", ["other"], ("unassigned", "no rule matched")),
    ],
)
def test_session_comes_before_folder_and_folder_before_name(tmp_path, cwd, names, expected):
    os.environ["MIADI_TEAMS_FILE"] = save(tmp_path / "teams.json")
    assert team_of(dirs.expand(cwd), names) == expected


def test_a_declared_team_comes_first_and_our_prefix_wins(tmp_path):
    os.environ["MIADI_TEAMS_FILE"] = save(tmp_path / "teams.json")
    assert team_of(names=["ops-1"], from_tmux="option") == ("option", "declared")
    os.environ["MIADI_TEAM"] = "theirs"
    assert team_of(from_tmux="option") == ("theirs", "declared")
    os.environ["AFTERLOG_TEAM"] = "ours"
    assert team_of(from_tmux="option") == ("ours", "declared")


def test_the_kits_list_is_used_unless_a_file_is_named(tmp_path):
    assert team_of("/srv") == ("unassigned", "no teams file")
    os.environ["MIADI_ORCHESTRATION_KIT_ROOT"] = str(tmp_path)
    assert team_of("/srv") == ("unassigned", "no teams file")
    save(tmp_path / "teams/teams.json")
    assert team_of("/srv") == ("shallow", "folder")
    os.environ["MIADI_TEAMS_FILE"] = save(tmp_path / "own.json", b'{"teams": []}')
    assert team_of("/srv") == ("unassigned", "no rule matched")


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"teams": 1}', None])
def test_a_broken_list_or_a_fifo_is_unreadable(tmp_path, content):
    path = os.environ["MIADI_TEAMS_FILE"] = str(tmp_path / "teams.json")
    save(tmp_path / "teams.json", content) if content else os.mkfifo(path)
    assert team_of() == ("unassigned", "unreadable teams file")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_saved_on_windows_is_read(tmp_path, encoding):
    text = json.dumps({"teams": TEAMS}, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    os.environ["MIADI_TEAMS_FILE"] = save(tmp_path / "teams.json", text.encode(encoding))
    assert team_of(names=["café"]) == ("listed", "session")


@pytest.mark.parametrize(
    ("cwd", "arguments", "expected"),
    [
        (f"/c/{FIRST}", f"--add-dir /tmp /c/{SECOND}/sub", (SECOND, "add-dir")),
        ("/c/notes", f"--add-dir=../{SECOND}", (SECOND, "add-dir")),
        ("/", f"--add-dir /c/{FIRST} --add-dir /c/{SECOND}", (FIRST, "add-dir")),
        (f"/c/{FIRST}/deep/er", f"--add-dir=/tmp /c/{SECOND}", (FIRST, "cwd")),
        (f"/c/{FIRST}", f"--add-dir /tmp -p /c/{SECOND}", (FIRST, "cwd")),
        ("/c", "--add-dir /c", None),
        (f"/c/notes/{FIRST}", "", None),
        ("/c/2026-12-01-episode-x", "", None),
        (f"/cc/{FIRST}", "", None),
    ],
)
def test_add_dir_comes_before_the_cwd_and_both_before_the_declared(cwd, arguments, expected):
    def found():
        result = episode.resolve(cwd, agents.get("claude").processes().added_directories(arguments.split()))
        return result and tuple(result.values())

    os.environ["MIADI_CHRONICLE_ROOT"] = "/c/"
    assert found() == expected
    os.environ["MIADI_CHRONICLE_PROD_EPISODE"] = "/c/2026-01-01-episode-3/"
    assert found() == (expected or ("2026-01-01-episode-3", "declared"))


def test_the_chronicles_root_holds_as_given_and_resolved(tmp_path):
    (tmp_path / "real" / FIRST).mkdir(parents=True)
    (tmp_path / "link").symlink_to("real")
    os.environ |= {"MIADI_CHRONICLE_ROOT": "/elsewhere", "AFTERLOG_CHRONICLE_ROOT": str(tmp_path / "link")}
    for way in ("real", "link"):
        assert episode.resolve(str(tmp_path / way / FIRST), []) == {"id": FIRST, "source": "cwd"}
