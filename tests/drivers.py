"""Stand-ins for the agents: each writes a session's files in its agent's shape, and fires its hooks."""

import json
import shutil
import time
import uuid

from sandbox import SESSION, append, jsonl, write

OUTPUT_TOKENS = 7  # of each reply


class Driver:
    """A subclass says where the transcripts lie, and gives the header's and a turn's records."""

    name = ""
    end_of_turn = "Stop"

    def __init__(self, box, session=SESSION, count=0):
        """count: how many ids and times have been used up."""
        self.box, self.session, self._count = box, session, count
        self.source = self.first_source()

    def first_source(self):
        raise NotImplementedError

    def second_source(self):
        """Another file in which the agent may keep the same session."""
        raise NotImplementedError

    def header(self):
        return b""

    def prompt(self, text):
        raise NotImplementedError

    def reply(self, text):
        raise NotImplementedError

    def run(self, script, output="", has_failed=False):
        """A call of the shell, and its result."""
        raise NotImplementedError

    def edit(self, path, old, new, has_failed=False):
        """A call that changes one line of a file in the project, and its result."""
        raise NotImplementedError

    def turn(self, prompt, reply):
        return self.prompt(prompt) + self.reply(reply)

    def begin(self, *turns):
        """Writes the source anew."""
        write(self.source, self.header() + b"".join(turns))

    def go_on(self, *turns):
        append(self.source, b"".join(turns))

    def delete(self):
        """As the agent's clean-up does."""
        shutil.rmtree(self.box.home / f".{self.name}")

    def assert_current(self):
        self.box.assert_current(self.session, self.source)

    def payload(self, event=None, **fields):
        return self.box.payload(event or self.end_of_turn, self.session, transcript_path=str(self.source), **fields)

    def hook(self, event=None, env=None, **fields):
        """What the hook said on stderr."""
        payload = self.payload(event, **fields)
        return self.box.run("hooks/capture", "--wait", "--agent", self.name, stdin=payload, env=env).stderr.decode()

    def capture(self, event=None, env=None, **fields):
        """A hook that has nothing to complain of."""
        assert self.hook(event, env, **fields) == ""

    def _next(self):
        """A new record's id and time."""
        self._count += 1
        key = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.session} {self._count}"))
        return key, time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1_790_000_000 + self._count))


class Claude(Driver):
    name = "claude"
    _parent = None

    def first_source(self):
        return self.box.source(self.session)

    def second_source(self):
        return self.box.source(self.session, "-worktree")

    def prompt(self, text):
        return self._record("user", text)

    def reply(self, text):
        usage = {"input_tokens": 10, "output_tokens": OUTPUT_TOKENS, "cache_read_input_tokens": 20}
        message = {"id": f"msg_{self.session[:8]}_{self._count:04}", "model": "mock-model", "usage": usage}
        return self._record("assistant", [{"type": "text", "text": text}], **message)

    def run(self, script, output="", has_failed=False):
        return self._tool("Bash", {"command": script}, output, has_failed)

    def edit(self, path, old, new, has_failed=False):
        given = {"file_path": str(self.box.project / path), "old_string": old, "new_string": new}
        return self._tool("Edit", given, "String not found." if has_failed else "It has been updated.", has_failed)

    def _tool(self, name, given, output, has_failed):
        key = f"toolu_{self.session[:8]}_{self._count}"
        call = self._record("assistant", [{"type": "tool_use", "id": key, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": has_failed}
        return call + self._record("user", [result])

    def _record(self, role, content, **message):
        parent, (self._parent, at) = self._parent, self._next()
        head = {"parentUuid": parent, "type": role, "message": {"role": role, "content": content, **message}}
        place = {"cwd": str(self.box.project), "sessionId": self.session}
        return jsonl({**head, "uuid": self._parent, "timestamp": at, **place})


class Codex(Driver):
    name = "codex"

    def first_source(self):
        return self.box.home / f".codex/sessions/2026/09/21/rollout-2026-09-21T14-13-20-{self.session}.jsonl"

    def second_source(self):
        return self.box.home / ".codex/archived_sessions" / self.first_source().name

    def header(self):
        at = "2026-09-21T14:13:20.000Z"
        meta = {"id": self.session, "timestamp": at, "cwd": str(self.box.project)}
        return jsonl({"timestamp": at, "ordinal": 0, "type": "session_meta", "payload": meta})

    def prompt(self, text):
        return self._message("user", "input_text", text)

    def reply(self, text):
        message, (key, at) = self._message("assistant", "output_text", text), self._next()
        usage = {"input_tokens": 30, "cached_input_tokens": 20, "output_tokens": OUTPUT_TOKENS}
        payload = {"response_id": f"resp_{key}", "model": "mock-model", "usage": usage}
        return message + self._record(at, "token_usage_record", payload)

    def run(self, script, output="", has_failed=False):
        result = f"Wall time: 0.1 seconds\nProcess exited with code {int(has_failed)}\nOutput:\n{output}"
        return self._tool("function_call", result, name="exec_command", arguments=json.dumps({"cmd": script}))

    def edit(self, path, old, new, has_failed=False):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        result = "apply_patch verification failed: no such lines" if has_failed else "Success."
        return self._tool("custom_tool_call", result, name="apply_patch", input=patch)

    def _tool(self, kind, output, **given):
        key, at = self._next()
        call = self._record(at, "response_item", {"type": kind, "call_id": key, **given})
        result = {"type": f"{kind}_output", "call_id": key, "output": output}
        return call + self._record(self._next()[1], "response_item", result)

    def _message(self, role, kind, text):
        key, at = self._next()
        payload = {"type": "message", "id": f"msg_{key}", "role": role, "content": [{"type": kind, "text": text}]}
        return self._record(at, "response_item", payload)

    def _record(self, at, kind, payload):
        return jsonl({"timestamp": at, "ordinal": self._count, "type": kind, "payload": payload})


class Gemini(Driver):
    name = "gemini"
    end_of_turn = "AfterAgent"

    def first_source(self):
        return self.box.home / f".gemini/tmp/project/chats/session-2026-09-21T14-13-{self.session[:8]}.jsonl"

    def second_source(self):
        return self.first_source().with_name(f"session-2026-09-22T09-00-{self.session[:8]}.jsonl")

    def begin(self, *turns):
        super().begin(*turns)
        write(self.source.parents[1] / ".project_root", str(self.box.project))

    def header(self):
        at = "2026-09-21T14:13:20.000Z"
        return jsonl({"sessionId": self.session, "startTime": at, "lastUpdated": at, "kind": "main"})

    def prompt(self, text):
        return self._message("user", [{"text": text}])

    def reply(self, text):
        tokens = {"input": 30, "cached": 20, "output": OUTPUT_TOKENS}
        return self._message("gemini", text, tokens=tokens, model="mock-model")

    def run(self, script, output="", has_failed=False):
        return self._tool("run_shell_command", {"command": script}, output, has_failed)

    def edit(self, path, old, new, has_failed=False):
        given = {"file_path": path, "old_string": old, "new_string": new}
        return self._tool("replace", given, "Failed to edit." if has_failed else "Modified.", has_failed)

    def _tool(self, name, given, output, has_failed):
        key = f"{name}_{self._count}"
        result = {"functionResponse": {"id": key, "response": {"error" if has_failed else "output": output}}}
        return self._message("gemini", "", toolCalls=[{"id": key, "name": name, "args": given, "result": [result]}])

    def _message(self, kind, content, **more):
        key, at = self._next()
        message = {"id": key, "timestamp": at, "type": kind, "content": content, **more}
        return jsonl(message, {"$set": {"lastUpdated": at}})


class Pi(Driver):
    name = "pi"
    _parent = None

    def first_source(self):
        return self.box.home / f".pi/agent/sessions/--project--/2026-09-21T14-13-20-000Z_{self.session}.jsonl"

    def second_source(self):
        return self.first_source().parent.with_name("--worktree--") / self.first_source().name

    def header(self):
        at = "2026-09-21T14:13:20.000Z"
        return jsonl(
            {"type": "session", "version": 3, "id": self.session, "timestamp": at, "cwd": str(self.box.project)}
        )

    def prompt(self, text):
        return self._message("user", [{"type": "text", "text": text}])

    def reply(self, text):
        usage = {"input": 10, "output": OUTPUT_TOKENS, "cacheRead": 20, "cacheWrite": 0}
        return self._message("assistant", [{"type": "text", "text": text}], model="mock-model", usage=usage)

    def run(self, script, output="", has_failed=False):
        return self._tool("bash", {"command": script}, output, has_failed)

    def edit(self, path, old, new, has_failed=False):
        given = {"path": path, "edits": [{"oldText": old, "newText": new}]}
        return self._tool("edit", given, "Could not find the text." if has_failed else "Replaced.", has_failed)

    def _tool(self, name, given, output, has_failed):
        key = f"toolu_{self._count}"
        call = self._message("assistant", [{"type": "toolCall", "id": key, "name": name, "arguments": given}])
        return call + self._message(
            "toolResult", [{"type": "text", "text": output}], toolCallId=key, isError=has_failed
        )

    def _message(self, role, content, **more):
        key, at = self._next()
        parent, self._parent = self._parent, key[:8]
        message = {"role": role, "content": content, **more}
        return jsonl({"type": "message", "id": self._parent, "parentId": parent, "timestamp": at, "message": message})


# Those whose hooks are in their settings. database_drivers.py has them all.
DRIVERS = {driver.name: driver for driver in (Claude, Codex, Gemini)}
