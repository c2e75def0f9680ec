"""A scripted model server. It speaks the Anthropic, OpenAI and Gemini wire formats.

A conversation whose prompt holds `SCRIPT_name` is given the calls of that script, one a turn, and
then the text "done". A call is (tool, arguments); a string for arguments makes it a free-form call.
It may also be a function of the results so far that returns one. A list of calls is one turn.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


def blocks(messages, key):
    return [b for m in messages if isinstance(m.get(key), list) for b in m[key]]


def text_of(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Anthropic:
    def read(body):
        """The user's turns, and the tool results."""
        user = [m for m in body["messages"] if m["role"] == "user"]
        return user, [
            b.get("content") for b in blocks(user, "content") if b["type"] == "tool_result"
        ]

    def events(calls, id):
        parts = [
            (
                {"type": "tool_use", "id": f"toolu_{id}_{n}", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for n, (name, arguments) in enumerate(calls)
        ]
        done = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "mock"}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
        for n, (start, delta) in enumerate(parts or [done]):
            yield {"type": "content_block_start", "index": n, "content_block": start}
            yield {"type": "content_block_delta", "index": n, "delta": delta}
            yield {"type": "content_block_stop", "index": n}
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}


class Responses:
    def read(body):
        items = body["input"]
        user = [i for i in items if i.get("role") == "user" or i.get("type") == "agent_message"]
        return user, [i.get("output", i) for i in items if i.get("type", "").endswith("_output")]

    def events(calls, id):
        items = []
        for n, (tool, arguments) in enumerate(calls):
            namespace, _, name = tool.rpartition(".")
            item = {"id": f"item_{id}_{n}", "call_id": f"call_{id}_{n}", "name": name}
            if namespace:
                item["namespace"] = namespace
            if isinstance(arguments, str):
                items.append({**item, "type": "custom_tool_call", "input": arguments})
            else:
                items.append({**item, "type": "function_call", "arguments": json.dumps(arguments)})
        content = [{"type": "output_text", "text": "done", "annotations": []}]
        items = items or [
            {"id": f"item_{id}", "type": "message", "role": "assistant", "content": content}
        ]
        response = {"id": f"resp_{id}", "object": "response", "model": "mock", "created_at": 1}
        yield {"type": "response.created", "response": {**response, "output": []}}
        for n, item in enumerate(items):
            yield {"type": "response.output_item.added", "output_index": n, "item": item}
            yield {"type": "response.output_item.done", "output_index": n, "item": item}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        response.update(status="completed", output=items, usage=usage)
        yield {"type": "response.completed", "response": response}


class Gemini:
    def read(body):
        user = [m for m in body["contents"] if m.get("role") == "user"]
        parts = blocks(user, "parts")
        return user, [p["functionResponse"]["response"] for p in parts if "functionResponse" in p]

    def events(calls, id):
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
        content = {"role": "model", "parts": parts or [{"text": "done"}]}
        yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


FORMATS = {"/messages": Anthropic, "/responses": Responses, ":streamGenerateContent": Gemini}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        wire = next((f for end, f in FORMATS.items() if path.endswith(end)), None)
        if not wire:
            return self.send_error(404)
        events = wire.events(self.server.turn(wire, json.loads(raw)), uuid.uuid4().hex[:8])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Mock(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, scripts):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.scripts = scripts
        self.requests = []
        self.results = {name: [] for name in scripts}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def turn(self, wire, body):
        """The calls that answer a request."""
        self.requests.append(body)
        user, results = wire.read(body)
        names = re.findall(r"SCRIPT_([a-z]+)", json.dumps(user))
        # A request without tools is the host's own, such as one for a title.
        if not names or '"tools"' not in json.dumps(body):
            return []
        results = self.results[names[0]] = [text_of(r) for r in results]
        made = 0
        for step in self.scripts[names[0]]:
            calls = step if isinstance(step, list) else [step]
            if made >= len(results):
                return [call(results) if callable(call) else call for call in calls]
            made += len(calls)
        return []
