"""Stand-ins for the agents that keep sessions in SQLite. A turn is JSON Lines here too: a table and a row on each."""

import json
import sqlite3
from contextlib import closing, contextmanager

from drivers import DRIVERS, OUTPUT_TOKENS, Driver, Pi
from sandbox import jsonl, records

BEGAN = 1_790_000_000


class DatabaseDriver(Driver):
    schema = ""
    owners = {}  # each table, and its column for the session's id

    @contextmanager
    def database(self):
        self.source.parent.mkdir(parents=True, exist_ok=True)
        is_new = not self.source.exists()
        with closing(sqlite3.connect(self.source)) as database, database:
            if is_new:
                database.executescript(f"PRAGMA journal_mode = WAL; {self.schema}")
            yield database

    def begin(self, *turns):
        self.delete()
        self.go_on(self.header(), *turns)

    def go_on(self, *turns):
        with self.database() as database:
            for entry in records(b"".join(turns)):
                self.insert(database, entry["table"], entry["row"])

    def insert(self, database, table, row):
        cells = [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row.values()]
        database.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", cells)

    def delete(self):
        with self.database() as database:
            for table, owner in self.owners.items():
                database.execute(f"DELETE FROM {table} WHERE {owner} = ?", [self.session])

    def assert_current(self):
        """The last line for each row says what the row does."""
        copied = {(r["table"], r["row"].get("id")): r["row"] for r in records(self.box.copy(session=self.session))}
        with self.database() as database:
            database.row_factory = sqlite3.Row
            for table, owner in self.owners.items():
                for row in map(dict, database.execute(f"SELECT * FROM {table} WHERE {owner} = ?", [self.session])):
                    copy = copied[table, row.get("id")]
                    is_json = {name for name in row if isinstance(copy.get(name), dict | list)}
                    row = {k: json.loads(v) if k in is_json else v for k, v in row.items() if v is not None}
                    assert copy == json.loads(self.box.masked(json.dumps(row).encode()))

    def payload(self, event=None, **fields):
        return self.box.payload(event or self.end_of_turn, self.session, transcript_path="", **fields)

    def _row(self, table, **row):
        return jsonl({"table": table, "row": {**row, self.owners[table]: self.session}})


class OpenCode(DatabaseDriver):
    name = "opencode"
    owners = {"session": "id", "message": "session_id", "part": "session_id"}
    schema = """
        CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
        CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
        CREATE TABLE credential (id PRIMARY KEY, value);
        CREATE INDEX messages_of ON message (session_id);
        CREATE INDEX parts_of ON part (session_id);
    """

    def first_source(self):
        return self.box.home / ".local/share/opencode/opencode.db"

    def second_source(self):
        return self.first_source().with_name("opencode-dev.db")

    def header(self, **more):
        row = {"title": "New session - 2026-09-21", "directory": str(self.box.project), **self._times(0), **more}
        return self._row("session", **row)

    def prompt(self, text):
        return self._message({"role": "user"}, {"type": "text", "text": text})

    def reply(self, text):
        tokens = {"input": 10, "output": OUTPUT_TOKENS - 2, "reasoning": 2, "cache": {"read": 20, "write": 0}}
        return self._message({"modelID": "mock-model", "tokens": tokens}, {"type": "text", "text": text})

    def run(self, script, output="", has_failed=False):
        state = {"status": "completed", "output": output, "metadata": {"exit": int(has_failed)}}
        return self._tool("bash", {"input": {"command": script}, **state})

    def edit(self, path, old, new, has_failed=False):
        given = {"filePath": str(self.box.project / path), "oldString": old, "newString": new}
        state = {"status": "error", "error": "Not found."} if has_failed else {"status": "completed", "output": "Done."}
        return self._tool("edit", {"input": given, **state})

    def _tool(self, name, state):
        return self._message({}, {"type": "tool", "tool": name, "callID": f"toolu_{self._count}", "state": state})

    def _message(self, data, part):
        self._count += 1
        key, times = f"{self.session[:8]}{self._count:04}", self._times(self._count)
        message = self._row("message", id=f"msg_{key}", data={"role": "assistant", **data}, **times)
        return message + self._row("part", id=f"prt_{key}", message_id=f"msg_{key}", data=part, **times)

    def _times(self, count):
        return dict.fromkeys(("time_created", "time_updated"), (BEGAN + count) * 1000)


class Hermes(DatabaseDriver):
    name = "hermes"
    owners = {"sessions": "id", "messages": "session_id", "session_model_usage": "session_id"}
    schema = """
        CREATE TABLE sessions (
            id PRIMARY KEY, model, system_prompt, started_at, ended_at, input_tokens, output_tokens, cwd, title
        );
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id, tool_calls, timestamp);
        CREATE TABLE session_model_usage (
            session_id, model, api_call_count, input_tokens, output_tokens, last_seen, PRIMARY KEY (session_id, model)
        );
        CREATE INDEX messages_of ON messages (session_id, timestamp);
    """
    _calls = 0

    def first_source(self):
        return self.box.home / ".hermes/state.db"

    def second_source(self):
        return self.box.home / ".hermes/profiles/work/state.db"

    def begin(self, *turns):
        """Its totals never go back, whatever becomes of the messages."""
        self.owners = {table: owner for table, owner in Hermes.owners.items() if table != "session_model_usage"}
        self.delete()
        del self.owners
        self.go_on(self.header(), *turns)

    def insert(self, database, table, row):
        query = "SELECT 1 FROM session_model_usage WHERE session_id = ? AND api_call_count > ?"
        if not database.execute(query, [self.session, row.get("api_call_count")]).fetchone():
            super().insert(database, table, row)

    def header(self, **more):
        return self._row("sessions", **{"started_at": BEGAN, "cwd": str(self.box.project), **more})

    def prompt(self, text):
        return self._message("user", text)

    def reply(self, text):
        self._calls += 1
        totals = {
            "api_call_count": self._calls,
            "input_tokens": 10 * self._calls,
            "output_tokens": OUTPUT_TOKENS * self._calls,
        }
        message = self._message("assistant", text)
        return message + self._row("session_model_usage", model="mock-model", last_seen=BEGAN + self._count, **totals)

    def run(self, script, output="", has_failed=False):
        return self._tool("terminal", {"command": script}, {"output": output, "exit_code": int(has_failed)})

    def edit(self, path, old, new, has_failed=False):
        return self._tool("patch", {"path": path, "old_string": old, "new_string": new}, {"success": not has_failed})

    def _tool(self, name, given, result):
        call = {"id": f"toolu_{self._count}", "function": {"name": name, "arguments": json.dumps(given)}}
        asking = self._message("assistant", "", tool_calls=[call])
        return asking + self._message("tool", json.dumps(result), tool_call_id=call["id"])

    def _message(self, role, content, **more):
        self._count += 1
        return self._row("messages", id=self._count, role=role, content=content, timestamp=BEGAN + self._count, **more)


EVERY_DRIVER = DRIVERS | {driver.name: driver for driver in (Pi, OpenCode, Hermes)}
