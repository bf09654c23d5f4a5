"""The files that the real clients were seen to keep beside a transcript, each with a secret in it."""

import json
import shutil
import sqlite3
from contextlib import closing

import zstandard

from sandbox import SESSION, jsonl, tree, write

OTHER = "0c0ffee0-0d68-4bf4-80f2-be60d5f253c0"


def claude_files(box, secret):
    temporary = box.tmp / f"claude-{box.home.stat().st_uid}/-project/{SESSION}"
    return [
        write(box.side("subagents/agent-a1.jsonl"), box.line("user", f"use {secret}")),
        write(box.side("tool-results/big.txt"), f"café\r\n{secret}\r\n"),
        write(box.side("custom-title.json"), json.dumps({"customTitle": f"Use {secret}"})),
        write(box.claude / "history.jsonl", jsonl({"display": f"Use {secret}", "sessionId": SESSION})),
        write(box.claude / "paste-cache/0123.txt", f"pasted {secret}"),
        write(box.claude / "shell-snapshots/snapshot-bash-1.sh", f"alias g='gh {secret}'\n"),
        write(box.claude / f"debug/{SESSION}.txt", f"[DEBUG] {secret}\n"),
        write(temporary / "tasks/b1.output", f"{secret}\n"),
    ]


def codex_files(box, secret):
    home = box.home / ".codex"
    return [
        write(home / "history.jsonl", jsonl({"session_id": SESSION, "text": f"Use {secret}"})),
        write(home / "session_index.jsonl", jsonl({"id": SESSION, "thread_name": f"Use {secret}"})),
        write(home / f"shell_snapshots/{SESSION}.1.sh", f"export GH={secret}\n"),
        database(
            home / "state_5.sqlite",
            "CREATE TABLE threads (id TEXT PRIMARY KEY, title TEXT, rest TEXT)",
            f"INSERT INTO threads VALUES ('{SESSION}', 'Use {secret}', 'kept')",
        ),
    ]


def gemini_files(box, secret):
    project = box.home / ".gemini/tmp/project"
    return [
        write(project / "logs.json", json.dumps([{"sessionId": SESSION, "message": f"Use {secret}"}], indent=2)),
        write(project / "checkpoint-one.json", json.dumps({"history": [{"text": secret}]}, indent=2)),
        write(project / "shell_history", f"echo {secret}"),
        write(project / f"tool-outputs/session-{SESSION}/run_0.txt", f"{secret}\n"),
    ]


BESIDE = {"claude": claude_files, "codex": codex_files, "gemini": gemini_files}


def database(path, *statements):
    """Leaves all in the write-ahead log, as a client does that is killed."""
    scratch = path.with_name("scratch")
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(scratch, isolation_level=None)) as connection:
        for statement in ("PRAGMA journal_mode = WAL", "PRAGMA secure_delete = OFF", *statements):
            connection.execute(statement)
        for ending in ("", "-wal"):
            shutil.copy(f"{scratch}{ending}", f"{path}{ending}")
    scratch.unlink()
    return path


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def unpacked(content):
    return zstandard.ZstdDecompressor().decompressobj().decompress(content)


def holders(box, secret):
    """Names the files anywhere in the sandbox that hold either end of a secret."""
    found = {f"{top.name}/{name}": c for top in (box.home, box.tmp, box.root) for name, c in tree(top).items()}
    texts = {name: (unpacked(content) if name.endswith(".zst") else content).lower() for name, content in found.items()}
    ends = [end.lower().encode() for end in (secret[-12:], secret[4:16] if len(secret) > 16 else secret)]
    return sorted(name.removeprefix("alice/") for name, text in texts.items() if any(end in text for end in ends))
