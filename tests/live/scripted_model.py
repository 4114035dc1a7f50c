"""A stand-in for a model on loopback. It calls the tools of a script, and keeps what it is sent."""

import json
import threading
from collections import deque
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

# A request belongs to the first of these that it holds. Only the parent's holds both.
MAIN, SUBAGENT = "MAIN-TASK", "SUB-TASK"
_LAST_WORD = "Done."
_GEMINI_SUMMARY = "<state_snapshot>Done.</state_snapshot>"  # The form that it asks its model for.
_FEW_TOKENS = 100
_numbers = count(1)


class Call(NamedTuple):
    tool: str
    arguments: dict | str  # Text for a tool that takes no JSON, such as `apply_patch`.
    namespace: str = ""


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tokens = _FEW_TOKENS  # What the next chat answer says was used.
        self.load([], [])
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def load(self, calls, subagents_calls):
        self._scripts = {MAIN: deque(calls), SUBAGENT: deque(subagents_calls)}
        self.requests = {MAIN: [], SUBAGENT: []}

    @property
    def unplayed(self):
        return [call for script in self._scripts.values() for call in script]

    def next_call(self, request):
        """None ends the turn. A request that offers no tools is for a title or a summary."""
        text = json.dumps(request)
        agent = next((mark for mark in self._scripts if mark in text), None)
        if not agent or not request.get("tools"):
            return None
        self.requests[agent].append(request)
        script = self._scripts[agent]
        call = script.popleft() if script else None
        return call(request) if callable(call) else call


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if protocol := next((one for end, one in _STREAMS.items() if path.endswith(end)), None):
            if request.get("stream") is False or (protocol is _chat and not request.get("stream")):
                self._send("application/json", json.dumps(_whole_chat_answer()))
            else:
                call = self.server.next_call(request)
                if protocol is _chat:
                    protocol = partial(_chat, tokens=self.server.tokens)
                    self.server.tokens = _FEW_TOKENS
                self._send("text/event-stream", "".join(protocol(call)))
        elif path.endswith(":generateContent"):
            self._send("application/json", json.dumps(_gemini_answer({"text": _GEMINI_SUMMARY})))
        else:
            self.send_error(404)

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"


def _data(value):
    return f"data: {json.dumps(value)}\n\n"


def _messages(call):
    """Anthropic's protocol."""
    number, usage = next(_numbers), {"input_tokens": 100, "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    yield _event("message_start", message=message | {"model": "scripted", "usage": usage})
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": _LAST_WORD}
    yield _event("content_block_start", index=0, content_block=block)
    yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    reason = "tool_use" if call else "end_turn"
    yield _event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield _event("message_stop")


def _responses(call):
    """OpenAI's newer protocol."""
    number = next(_numbers)
    if not call:
        content = [{"type": "output_text", "text": _LAST_WORD}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "name": call.tool, "input": call.arguments}
    elif call.tool == "tool_search":
        item = {"type": "tool_search_call", "execution": "client", "arguments": call.arguments}
    else:
        item = {"type": "function_call", "name": call.tool, "arguments": json.dumps(call.arguments)}
        item |= {"namespace": call.namespace} if call.namespace else {}
    usage = {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105}
    yield _event("response.created", response={"id": f"resp_{number}"})
    yield _event("response.output_item.done", item=item | {"call_id": f"call_{number}"})
    yield _event("response.completed", response={"id": f"resp_{number}", "usage": usage})


def _gemini_answer(part):
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 5, "totalTokenCount": 105}
    return {"candidates": [candidate], "usageMetadata": usage}


def _gemini(call):
    part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else None
    yield _data(_gemini_answer(part or {"text": _LAST_WORD}))


def _chat(call, tokens):
    """OpenAI's older protocol."""
    number = next(_numbers)
    delta = {"role": "assistant", "content": _LAST_WORD}
    if call:
        made = {"type": "function", "function": {"name": call.tool}}
        made["function"]["arguments"] = json.dumps(call.arguments)
        if isinstance(call.arguments, str):
            made = {"type": "custom", "custom": {"name": call.tool, "input": call.arguments}}
        delta = {"role": "assistant", "tool_calls": [made | {"index": 0, "id": f"call_{number}"}]}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "scripted"}
    yield _data(chunk | {"choices": [{"index": 0, "delta": delta}]})
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    yield _data(chunk | {"choices": [ending], "usage": usage})
    yield "data: [DONE]\n\n"


def _whole_chat_answer():
    message = {"role": "assistant", "content": _LAST_WORD}
    return {"id": "chat", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


_STREAMS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat,
}
