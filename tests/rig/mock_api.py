"""A mock of the Anthropic Messages API, and of those in other_apis.py, on loopback: mock_api.py PORT

The reply is step N of the scenario named in the latest RIG:<name> prompt, where N counts the assistant messages
after that prompt. Requests are logged in ~/.rig/requests.jsonl.
"""

import json
import re
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import other_apis
from scenarios import PLAN_FILE, SCENARIOS, TOKEN, text

USAGE = {"input_tokens": 100, "output_tokens": 50, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 1000}
USAGE["cache_creation"] = {"ephemeral_5m_input_tokens": 20, "ephemeral_1h_input_tokens": 0}


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:24]


def prompt_text(message):
    content = message["content"]
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


def choose(request):
    if not request.get("tools"):  # a side request, such as the session's title
        return [text('{"title": "Mock session title"}')]
    step = 0
    for message in reversed(request["messages"]):
        if message["role"] == "assistant":
            step += 1
        elif message["role"] == "user" and (names := re.findall(r"RIG:(\w+)", prompt_text(message))):
            steps = SCENARIOS[names[-1]]
            if step < len(steps):
                plans = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(request)) or [PLAN_FILE]
                said = json.dumps(steps[step]).replace(PLAN_FILE, plans[-1])
                if TOKEN in said:
                    said = said.replace(TOKEN, (Path.home() / "token").read_text().strip())
                return json.loads(said)
            break
    return [text("Done.")]


def reply(request):
    blocks = [{**b, "id": new_id("toolu_")} if b["type"] == "tool_use" else b for b in choose(request)]
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": blocks,
        "stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn",
        "stop_sequence": None,
        "usage": USAGE,
    }


def split(block):
    """A block as it is streamed: its empty start, and the deltas that fill it."""
    if block["type"] == "text":
        return {**block, "text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        deltas = [{"type": f"{key}_delta", key: block[key]} for key in ("thinking", "signature")]
        return {**block, "thinking": "", "signature": ""}, deltas
    if block["type"] == "tool_use":
        return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    return block, []


def events(message):
    """As in the real API, output_tokens is a placeholder until message_delta."""
    opening = {**message, "content": [], "stop_reason": None, "usage": {**USAGE, "output_tokens": 1}}
    yield "message_start", {"message": opening}
    for index, block in enumerate(message["content"]):
        start, deltas = split(block)
        yield "content_block_start", {"index": index, "content_block": start}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    closing = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield "message_delta", {"delta": closing, "usage": {"output_tokens": USAGE["output_tokens"]}}
    yield "message_stop", {}


class Handler(BaseHTTPRequestHandler):
    def answer(self, content_type, body):
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("request-id", new_id("req_"))
        self.end_headers()
        self.wfile.write(body.encode())

    def stream(self, named_events):
        sent = (f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in named_events)
        self.answer("text/event-stream", "".join(sent))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self.answer("application/json", json.dumps({"input_tokens": USAGE["input_tokens"]}))
        with (Path.home() / ".rig/requests.jsonl").open("ab", buffering=0) as log:
            log.write(json.dumps(request).encode() + b"\n")
        if self.path.endswith("/responses"):
            self.stream(other_apis.for_codex(request))
        elif ":streamGenerateContent" in self.path:
            self.answer("text/event-stream", f"data: {json.dumps(other_apis.for_gemini(request))}\n\n")
        elif ":generateContent" in self.path:
            self.answer("application/json", json.dumps(other_apis.for_gemini(request)))
        elif request.get("stream"):
            self.stream(events(reply(request)))
        else:
            self.answer("application/json", json.dumps(reply(request)))


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
