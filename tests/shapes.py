"""Small records in the shapes that the clients have written, and a way to read what they say without an archive."""

import json

from afterlog import agents
from sandbox import jsonl, write

CODEX, HELPER = "01990000-0000-7000-8000-000000000001", "01990000-0000-7000-8000-000000000002"
GEMINI = "aaaaaaaa-1111-4111-8111-111111111111"


def at(minute):
    return f"2026-03-01T10:{minute:02}:00.000Z"


def text(words):
    return {"type": "text", "text": words}


def user(content, minute=0, **more):
    head = {"parentUuid": None, "type": "user", "message": {"role": "user", "content": content}}
    return {**head, "uuid": f"u{minute}", "timestamp": at(minute), **more}


def result(call, content, minute, **more):
    return user([{"type": "tool_result", "tool_use_id": call, "content": content}], minute, **more)


def assistant(content, minute=1, reply=None, tokens=(10, 5), usage=(), **more):
    counts = {"input_tokens": tokens[0], "output_tokens": tokens[1], **dict(usage)}
    parts = [text(content)] if isinstance(content, str) else content
    message = {"id": reply or f"msg_{minute}", "model": "small", "content": parts, "usage": counts}
    return {"type": "assistant", "message": message, "uuid": f"a{minute}", "timestamp": at(minute), **more}


def calling(call, tool, minute, **given):
    return assistant([{"type": "tool_use", "id": call, "name": tool, "input": given}], minute)


def progress(subagent, record):
    data = {"type": "agent_progress", "agentId": subagent, "message": record}
    return {"type": "progress", "data": data, "uuid": f"p{record['uuid']}", "timestamp": record["timestamp"]}


def sidechain(session, subagent, *records):
    return jsonl(*({**record, "sessionId": session, "isSidechain": True, "agentId": subagent} for record in records))


def item(minute, **payload):
    return {"timestamp": at(minute), "type": "response_item", "payload": payload}


def codex_says(*texts, minute=1, role="user"):
    return item(minute, type="message", role=role, content=[{"type": "input_text", "text": each} for each in texts])


def spawned_by(parent):
    return {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}}


def rollout(box, *records, session=CODEX, folder=".codex/sessions/2026/03/01", **meta):
    head = {"timestamp": at(0), "type": "session_meta", "payload": {"id": session, "cwd": str(box.project), **meta}}
    return write(box.home / folder / f"rollout-2026-03-01T10-00-00-{session}.jsonl", jsonl(head, *records))


def entry(key, kind, content, minute=0, **more):
    return {"id": key, "timestamp": at(minute), "type": kind, "content": content, **more}


def document(box, name, prompt, answer, minute=0, session=GEMINI, home=".gemini", **more):
    """A chat of Gemini's in the older form."""
    reply = entry(f"r{minute}", "gemini", answer, minute + 1, model="g", tokens={"input": 100, "output": 7})
    messages = [entry(f"q{minute}", "user", [{"text": prompt}], minute), reply]
    write(box.home / home / "tmp/project/.project_root", bytes(box.project))
    chat = {"sessionId": session, "startTime": at(minute), "messages": messages, **more}
    return write(box.home / home / "tmp/project/chats" / name, json.dumps(chat, indent=2))


def told(agent, *records):
    return [(message.kind, message.text) for message in agents.get(agent).records().conversation(records)]


def typed(agent, *records):
    return [words for kind, words in told(agent, *records) if kind == "user"]


def facts(agent, *records):
    """Each record is a block of its own, as it may be in a large file."""
    return agents.get(agent).records().facts_in(lambda: map(jsonl, records))


def titles(box, **options):
    return {row["session_id"]: row["title"] for row in box.json("list", **options)}


def finding(box, word):
    return box.afterlog("grep", "-lF", word, code=None).split()


def spent(box, by="session"):
    return {row["key"]: (row["input_tokens"], row["output_tokens"]) for row in box.json("usage", "--by", by)}
