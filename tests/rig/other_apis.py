"""What the mock says to Codex and Gemini CLI: it runs `cat ~/token` once for each prompt, and then answers.

Told RIG:delegate, Codex has a subagent do that.
"""

import json
import uuid

COMMAND = "cat ~/token"
# Both APIs count cached tokens within the input. Only Codex's counts reasoning within the output.
FRESH, CACHED, SPOKEN, THOUGHT = 100, 1000, 40, 10
SEALED = "gAAAA" + "Bq7" * 40


def _next_call(last):
    said, team = json.dumps(last.get("output") or last.get("content")), {"namespace": "multi_agent_v1"}
    if "RIG:delegate" in said:
        return {**team, "name": "spawn_agent", "arguments": {"message": "Help out", "fork_context": True}}
    if "agent_id" in said:
        return {**team, "name": "wait_agent", "arguments": {"targets": [json.loads(last["output"])["agent_id"]]}}
    is_over = "output" in last or "subagent_notification" in said
    return None if is_over else {"name": "exec_command", "arguments": {"cmd": COMMAND}}


def for_codex(request):
    """The events of a streamed response."""
    serial = uuid.uuid4().hex
    summary = [{"type": "summary_text", "text": "Pondering."}]
    thought = {"type": "reasoning", "id": f"rs_{serial}", "summary": summary, "encrypted_content": SEALED}
    if call := _next_call(request["input"][-1]):
        call["arguments"] = json.dumps(call["arguments"])
        action = {"type": "function_call", "id": f"fc_{serial}", "call_id": f"call_{serial}", **call}
    else:
        words = [{"type": "output_text", "text": "All done."}]
        action = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": words}
    usage = {"input_tokens": FRESH + CACHED, "output_tokens": SPOKEN + THOUGHT}
    usage["total_tokens"] = sum(usage.values())
    usage |= {"input_tokens_details": {"cached_tokens": CACHED}, "output_tokens_details": {"reasoning_tokens": THOUGHT}}
    return [
        ("response.created", {"response": {"id": f"resp_{serial}"}}),
        *(("response.output_item.done", {"item": item}) for item in (thought, action)),
        ("response.completed", {"response": {"id": f"resp_{serial}", "usage": usage}}),
    ]


def for_gemini(request):
    has_result = "functionResponse" in request["contents"][-1]["parts"][0]
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": COMMAND}}}
    action = {"text": "All done."} if has_result or not request.get("tools") else call
    content = {"role": "model", "parts": [{"text": "**Step** Pondering.", "thought": True}, action]}
    usage = {"promptTokenCount": FRESH + CACHED, "candidatesTokenCount": SPOKEN, "thoughtsTokenCount": THOUGHT}
    usage |= {"totalTokenCount": sum(usage.values()), "cachedContentTokenCount": CACHED}
    return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
