"""Codex CLI: its rollouts, and what their records say."""

from __future__ import annotations

import os

from ..base import clock, ids, jsonio
from ..base.errors import Refused
from ..base.files import File, Joined, Readable, read_text
from ..base.jsonio import Json, members
from ..base.lines import each_line
from . import records
from .base import Agent, entries
from .records import Message, count, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from .base import Charge

_PREFIX = len("rollout-2026-12-25T09-11-42-")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call")
_INJECTED = ("# AGENTS.md", "<environment_context", "<user_instructions", "<turn_aborted", "<subagent_", "<skill")
_THREAD_NAME_RANK = 4
_INDEX_TAIL = 1 << 18
_REPLAY_SECONDS = 1  # a fork writes what it inherits at once


def _ids(path: str) -> tuple[str, str]:
    """The session's, and that of the file itself if it continues another."""
    name = os.path.basename(path).removesuffix(".zst")
    both = name[_PREFIX:-6] if name.startswith("rollout-") and name.endswith(".jsonl") else ""
    return (both[:36], both[37:]) if len(both) == 73 and both[36] == "_" else (both, "")


def _continuation(path: str) -> str:
    """These sort by age."""
    return _ids(path)[1]


def _item(record: Json) -> Json:
    """Early rollouts have no envelope."""
    return members(record.get("payload")) if record.get("type") == "response_item" else record


class Reader(records.Reader):
    def note(self, record: Json) -> bool:
        payload, item = members(record.get("payload")), _item(record)
        self.learn(timestamp(record), AGENT.cwd_of(record))
        if payload.get("type") == "thread_name_updated":
            self.learn(title=payload.get("thread_name"), rank=_THREAD_NAME_RANK)
        elif "title" not in self.facts:
            self.learn(title=next((m.text for m in AGENT.messages(record) if m.kind == records.USER), None))
        return item.get("role") == "assistant" or item.get("type") in ("reasoning", *_CALLS)


class Codex(Agent):
    name, title = "codex", "Codex"
    resume, headless = ("resume",), ("exec", "e")
    shared_server = "--managed-daemon"
    reader = Reader
    hooks_file = "hooks.json"
    hook_events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PermissionRequest"),
        *("SubagentStart", "SubagentStop", "PreCompact", "Stop", "SessionEnd"),
    )

    def session_of(self, path: str) -> str | None:
        session = _ids(path)[0]
        return session if ids.is_valid(session) else None

    def all_transcripts(self) -> dict[str, list[str]]:
        return self._rollouts()

    def _rollouts(self, part_of_name: str = "") -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        pending = [f"{self.home()}/{folder}" for folder in ("sessions", "archived_sessions")]
        while pending:
            for entry in entries(pending.pop()):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif part_of_name in entry.name and (session := self.session_of(entry.name)):
                    found.setdefault(session, []).append(entry.path)
        return {session: self.current(paths) for session, paths in found.items()}

    def transcripts_of(self, session: str, hint: str = "") -> list[str]:
        beside = [path for path in [hint + ".zst"] if hint and os.path.lexists(path)]
        return [*beside, *self._rollouts(session).get(session, [])]

    def current(self, paths: list[str]) -> list[str]:
        """While both forms are there, the compressed one may be half written."""
        return [path for path in paths if not (path.endswith(".zst") and os.path.lexists(path[:-4]))]

    def heads(self, paths: list[str]) -> list[str]:
        """When the user edits an earlier prompt, the session goes on in a new file."""
        first = min(map(_continuation, paths), default="")
        return [path for path in paths if _continuation(path) == first]

    def open(self, path: str, limit: int, remedy: str = "", among: Sequence[str] = ()) -> Readable:
        later = {_continuation(other): other for other in among if _continuation(other) > _continuation(path)}
        parts: list[Readable] = []
        try:
            for part in (path, *(later[name] for name in sorted(later))):
                parts.append(super().open(part, limit, remedy))
        except Refused:
            for opened in parts:
                opened.close()
            raise
        return Joined(parts) if later else parts[0]

    def cwd_of(self, record: Json) -> object:
        if record.get("type") in ("session_meta", "turn_context"):
            return members(record.get("payload")).get("cwd")
        text = text_of(_item(record).get("content"))  # early rollouts have it nowhere else
        return text.partition("<cwd>")[2].partition("</cwd>")[0] or None if text.startswith("<environment_") else None

    def session_name(self, pid: int | None, session: str) -> Json | None:
        try:
            with File(f"{self.home()}/session_index.jsonl") as file:
                lines = file.read(max(0, file.size - _INDEX_TAIL), _INDEX_TAIL).split(b"\n")
        except Refused:
            return None
        found = (jsonio.record(line) or {} for line in lines if session.encode() in line)
        names = [entry for entry in found if entry.get("id") == session and entry.get("thread_name")]
        if not names:
            return None
        former = [entry["thread_name"] for entry in names[:-1]]
        return {
            "name": names[-1]["thread_name"],
            "source": None,
            "since": names[-1].get("updated_at"),
            "former": former,
        }

    def faults(self, settings: Json, ours: list[tuple[str, int, int]]) -> list[str]:
        import tomllib

        try:
            own = tomllib.loads(read_text(f"{self.home()}/config.toml", 16 << 20, follow=True).decode())
        except (Refused, ValueError):
            own = {}
        states = members(members(own.get("hooks")).get("state"))
        on = (key for key, state in states.items() if members(state).get("trusted_hash") and state.get("enabled", True))
        trusted = {key.rpartition("/hooks.json:")[2].replace("_", "") for key in on}
        is_trusted = all(f"{event.lower()}:{group}:{place}" in trusted for event, group, place in ours)
        return [] if is_trusted else ["Codex skips hooks until you trust them: start codex, and accept ours when asked"]

    def began(self, session: str) -> float | None:
        """Its ids are version 7 UUIDs."""
        try:
            return int(session[:13].replace("-", ""), 16) / 1000 if session[0] + session[13:15] == "0-7" else None
        except ValueError:
            return None

    def messages(self, record: Json) -> Iterator[Message]:
        item, at = _item(record), timestamp(record)
        kind, call = str(item.get("type")), item.get("call_id") or item.get("id")
        if kind == "message" and (text := text_of(item.get("content"))):
            speaker = {"user": records.USER, "assistant": records.ASSISTANT}.get(str(item.get("role")), records.NOTICE)
            is_injected = speaker == records.USER and (_is_the_clients(item) or text.lstrip().startswith(_INJECTED))
            yield Message(records.NOTICE if is_injected else speaker, text, at, item.get("id"))
        elif kind == "reasoning" and (text := text_of(item.get("summary")) or text_of(item.get("content"))):
            yield Message(records.THINKING, text, at, item.get("id"))
        elif kind in _CALLS:
            given = _decoded(item.get("arguments") or item.get("input") or item.get("action"))
            yield Message(records.CALL, "\n".join(records.strings_in(given)), at, call, str(item.get("name", kind)))
        elif kind.endswith("_call_output"):
            output = _decoded(item.get("output"))
            text = text_of(members(output).get("output", output)) or text_of(item.get("output"))
            yield Message(records.RESULT, text, at, call)
        elif kind == "compacted" and (text := text_of(members(record.get("payload")).get("message"))):
            yield Message(records.NOTICE, text, at, None)

    def tally(self, lines: Iterable[bytes], tally: Json) -> None:
        """Newer clients record each response, and then the running total too. Older ones have only the total."""
        model, is_recorded, totals = None, False, list[list[object]]()
        for line in lines:
            if not any(word in line for word in (b'"token_', b'"turn_context"', b'"session_meta"')):
                continue
            record = jsonio.record(line.strip(b"\0")) or {}
            kind, payload, at = record.get("type"), members(record.get("payload")), timestamp(record)
            if kind == "session_meta" and "began" not in tally:  # a later one is the parent's, replayed
                tally["began"], tally["parent"] = at, _parent(payload)
            elif kind == "turn_context":
                model = payload.get("model")
            elif kind == "token_usage_record":
                key = payload.get("response_id") or f"{payload.get('thread_id')} {record.get('ordinal')} {at}"
                records.count_call(tally, key, at, payload.get("model") or model, [*_counts(payload.get("usage"))])
                is_recorded = True
            elif payload.get("type") == "token_count" and (info := members(payload.get("info"))):
                total, last = _counts(info.get("total_token_usage")), _counts(info.get("last_token_usage"))
                if not totals or total != totals[-1][2]:  # it repeats the total with each change of rate limits
                    totals.append([at, str(model or "unknown"), total, last, is_recorded])
                    is_recorded = False
        tally["running"] += [totals] if totals else []

    def settle(self, tallies: dict[str, Json]) -> Iterator[Charge]:
        yield from super().settle(tallies)
        earlier: set[tuple[int, ...]] = set()
        for session, tally in tallies.items():
            counted = set()  # its versions repeat each other
            for totals in tally["running"]:
                for is_replay, total, call in _steps(totals, tally, _inherited(tally, tallies)):
                    if total not in counted and not (is_replay and total in earlier):
                        counted.add(total)
                        yield session, call
            earlier |= {state[2] for totals in tally["running"] for state in totals}

    def restore_path(self, home: str, session: str, cwd: str, started_at: str) -> str:
        """Its index may still hold the old path, which has the local time at which the id was made."""
        at = clock.stamp(self.began(session) or clock.seconds(started_at))
        return f"{home}/sessions/{clock.local(at, '%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S')}-{session}.jsonl"

    def builds_on(self, first: Json) -> str | None:
        meta = members(first.get("payload"))
        parent = members(meta.get("history_base")).get("thread_id")
        parent = parent and (meta.get("forked_from_id") or parent)
        return parent if ids.is_valid(parent) else None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """One file, of the branch that the user was on. A fork points into its parent by an offset that has moved."""
        import tempfile

        ordinals: list[tuple[int, int]] = []  # and where each one's line begins
        with tempfile.TemporaryFile() as kept:
            for line in lines:
                record = jsonio.record(line) or {}
                meta = members(record.get("payload")) if record.get("type") == "session_meta" else {}
                if ordinals and (end := members(meta.get("history_base")).get("end_ordinal_exclusive")):
                    while ordinals and ordinals[-1][0] >= count(end):  # what an edit of an earlier prompt left behind
                        kept.truncate(kept.seek(ordinals.pop()[1]))
                    # Codex reads back only as far as a header, and this record says nothing.
                    record |= {"type": "event_msg", "payload": {"type": "token_count", "info": None}}
                elif meta and (parent := self.builds_on(record)):
                    self._repoint(meta["history_base"], parent)
                if meta:
                    meta["cwd"] = cwd
                ordinals.append((count(record.get("ordinal")), kept.tell()))
                kept.write(jsonio.dumps(record) + b"\n" if meta else line)
            kept.seek(0)
            yield from kept

    def _repoint(self, base: Json, parent: str) -> None:
        paths = self.transcripts_of(parent)
        named = [path for path in paths if _continuation(path) == base["thread_id"]]
        for path in (named or self.heads(paths))[:1]:
            offset = self._offset_of(path, count(base.get("end_ordinal_exclusive")))
            base |= {"thread_id": _continuation(path) or parent, "end_byte_offset": offset}

    def _offset_of(self, path: str, ordinal: int) -> int:
        offset = 0
        with self.open(path, 32 << 30) as file:
            for line in each_line(file.chunks()):
                if count((jsonio.record(line) or {}).get("ordinal")) >= ordinal:
                    break
                offset += len(line)
        return offset


def _is_the_clients(message: Json) -> bool:
    """Newer clients say where each part of a user's message came from."""
    kinds = members(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    return isinstance(kinds, list) and bool(kinds) and not any(str(k).startswith(("user.", "unknown")) for k in kinds)


def _decoded(value: object) -> object:
    """Arguments, and older clients' results, are JSON inside a string."""
    is_object = isinstance(value, str) and value.startswith("{")
    return (jsonio.record(str(value).encode(errors="replace")) if is_object else None) or value


def _parent(meta: Json) -> str | None:
    spawn = members(members(members(meta.get("source")).get("subagent")).get("thread_spawn"))
    parent = meta.get("forked_from_id") or meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return parent if isinstance(parent, str) else None


def _counts(usage: object) -> tuple[int, ...]:
    """Codex's input includes the cached tokens, and its output the reasoning."""
    fields = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
    given, output, written, cached = (count(members(usage).get(field)) for field in fields)
    return max(0, given - written - cached), output, written, cached


def _inherited(tally: Json, tallies: dict[str, Json]) -> set[tuple[int, ...]] | None:
    """The totals that its forebears had reached when it was forked. None if its parent is not in the archive."""
    if not isinstance(tally["parent"], str):
        return set()
    found, seen = None, set()
    while tally["parent"] in tallies and tally["parent"] not in seen:
        seen.add(tally["parent"])
        began, tally = tally.get("began") or "9", tallies[tally["parent"]]
        states = [state for totals in tally["running"] for state in totals]
        found = (found or set()) | {state[2] for state in [s for s in states if (s[0] or "") <= began] or states}
    return found


def _steps(
    totals: list[list[Any]], tally: Json, inherited: set[tuple[int, ...]] | None
) -> Iterator[tuple[bool, tuple[int, ...], list[Any]]]:
    """What each total adds, and whether that is replayed from a parent that the archive lacks."""
    before: tuple[int, ...] | None = None
    is_replay, began = True, clock.seconds(tally.get("began")) or 0
    for at, model, total, last, is_recorded in totals:
        if inherited is None:
            is_replay = is_replay and (clock.seconds(at) or 0) - began <= _REPLAY_SECONDS
        else:
            is_replay = is_replay and total in inherited
        if before is None and tally["parent"] and any(last):
            added = last  # the total may begin where the parent's stood
        else:
            before = before or max((past for past in inherited or () if sum(past) <= sum(total)), key=sum, default=None)
            added = tuple(now - then for now, then in zip(total, before or (0, 0, 0, 0), strict=True))
        if sum(added) < 0:  # the count began again
            added = last if any(last) else total
        before = total
        if any(added) and not is_recorded and not (is_replay and inherited is not None):
            yield is_replay, total, [at, model, *map(count, added), None]


AGENT = Codex()
