"""A loopback server that answers as Anthropic, OpenAI and Gemini do, from a script.

    with StandIn(Fault(429, retry_after=0), '{"operations": []}') as server:
        ...  # point a client at server.url, or give it server.environment()
        assert len(server.requests) == 2

Each request to a model takes the next step, and the last step repeats. A step is a reply's text,
a Fault, a ToolCall, Raw, HANG, or a function from the Request to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 120, 30
HANG = object()  # sends a byte now and then, so that no read ever times out


@dataclass
class Fault:
    status: int
    retry_after: float | None = None
    exhausted: bool = False  # a 429 for a spent quota, which no short wait cures


@dataclass
class ToolCall:
    """Only Anthropic's form has these."""

    name: str
    input: dict


@dataclass
class Raw:
    body: str
    content_type: str = "application/json"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def key(self):
        named = self.headers.get("x-api-key") or self.headers.get("x-goog-api-key")
        return named or self.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def tools(self):
        return [tool.get("name", tool.get("type")) for tool in self.body.get("tools") or []]


class StandIn:
    def __init__(self, *script):
        self.script = list(script)
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self):
        """Variables that send the SDKs and `claude` here, with dummy keys."""
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "OLLAMA_HOST": self.url,
            "ANTHROPIC_API_KEY": "dummy-for-anthropic",
            "OPENAI_API_KEY": "dummy-for-openai",
            "GEMINI_API_KEY": "dummy-for-gemini",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        }

    def codex_config(self):
        """A config.toml that sends `codex` here and nowhere else."""
        return f"""
model_provider = "stand_in"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
[model_providers.stand_in]
name = "stand_in"
base_url = "{self.url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""

    def next_step(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, body)
        forms = [form for ending, form in FORMS.items() if request.path.lower().endswith(ending)]
        with suppress(ConnectionError):
            if forms:
                self._play(self.server.stand_in.next_step(request), request, *forms[0])
            else:
                self._send(404, "{}")

    def _play(self, step, request, reply, refuse):
        if step is HANG:
            self._send(200, " ")
            while not self.server.stand_in.closing.wait(0.05):
                self.wfile.write(b" ")
        elif isinstance(step, Raw):
            self._send(200, step.body, step.content_type)
        elif isinstance(step, Fault):
            status, body, retry_after = refuse(step, request)
            self._send(status, json.dumps(body), retry_after=retry_after)
        elif isinstance(answer := reply(step, request), list):
            self._send(200, "".join(map(_event, answer)), "text/event-stream")
        else:
            self._send(200, json.dumps(answer))

    def _send(self, status, body, content_type="application/json", retry_after=None):
        self.send_response(status)
        self.send_header("content-type", content_type)
        if retry_after is not None:
            self.send_header("retry-after", f"{retry_after:g}")
        self.end_headers()
        self.wfile.write(body.encode())


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _complaint(fault, request):
    """Careless servers repeat the key that they refuse, so this one does."""
    return f"The key {request.key} is not known." if fault.status == 401 else "Not now."


def _messages(step, request):
    # `claude --json-schema` takes its answer as a call to this tool.
    if isinstance(step, str) and "StructuredOutput" in request.tools:
        with suppress(ValueError):
            step = ToolCall("StructuredOutput", json.loads(step))
    if isinstance(step, ToolCall):
        call_id = f"toolu_{len(request.body['messages'])}"
        block = {"type": "tool_use", "id": call_id, "name": step.name, "input": step.input}
        blank, stop = {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    else:
        block, blank, stop = {"type": "text", "text": step}, {"text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "usage": usage}
    message["model"] = request.body["model"]
    if not request.body.get("stream"):
        return message | {"content": [block], "stop_reason": stop}
    return [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block | blank},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _anthropic_fault(fault, request):
    status = 402 if fault.exhausted else fault.status
    kind = {
        400: "invalid_request_error",
        401: "authentication_error",
        402: "billing_error",
        403: "permission_error",
        404: "not_found_error",
        429: "rate_limit_error",
        529: "overloaded_error",
    }.get(status, "api_error")
    error = {"type": kind, "message": _complaint(fault, request)}
    return status, {"type": "error", "error": error}, fault.retry_after


def _chat(text, request):
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    whole = {"id": "chat_1", "created": 1, "model": request.body["model"], "usage": usage}
    choice, message = {"index": 0, "finish_reason": "stop"}, {"role": "assistant", "content": text}
    if request.body.get("stream"):
        choices = [choice | {"delta": message}]
        return [whole | {"object": "chat.completion.chunk", "choices": choices}, "[DONE]"]
    return whole | {"object": "chat.completion", "choices": [choice | {"message": message}]}


def _responses(text, request):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    response = {"id": "resp_1", "status": "completed", "output": [item], "usage": usage}
    if not request.body.get("stream"):
        return response
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _openai_fault(fault, request):
    kind, code = {
        401: ("invalid_request_error", "invalid_api_key"),
        404: ("invalid_request_error", "model_not_found"),
        429: ("rate_limit_error", "rate_limit_exceeded"),
        503: ("service_unavailable_error", "server_is_overloaded"),
    }.get(fault.status, ("invalid_request_error", None))
    if fault.exhausted:
        kind = code = "insufficient_quota"
    error = {"type": kind, "code": code, "param": None, "message": _complaint(fault, request)}
    return fault.status, {"error": error}, fault.retry_after


def _generate(text, request):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    usage["totalTokenCount"] = INPUT_TOKENS + OUTPUT_TOKENS
    answer = {"candidates": [candidate], "usageMetadata": usage}
    return [answer] if ":stream" in request.path else answer


def _gemini_fault(fault, request):
    """Gemini calls a bad key a 400, and puts its retry hint in the body."""
    rpc = "type.googleapis.com/google.rpc."
    status, details = fault.status, []
    if status == 401:
        status, details = 400, [{"@type": rpc + "ErrorInfo", "reason": "API_KEY_INVALID"}]
    if status == 429:
        quota = f"GenerateRequestsPer{'Day' if fault.exhausted else 'Minute'}PerProjectPerModel"
        details.append({"@type": rpc + "QuotaFailure", "violations": [{"quotaId": quota}]})
    if fault.retry_after is not None:
        details.append({"@type": rpc + "RetryInfo", "retryDelay": f"{fault.retry_after:g}s"})
    name = {
        403: "PERMISSION_DENIED",
        404: "NOT_FOUND",
        429: "RESOURCE_EXHAUSTED",
        503: "UNAVAILABLE",
    }.get(status, "INVALID_ARGUMENT")
    error = {"code": status, "status": name, "message": _complaint(fault, request)}
    return status, {"error": error | {"details": details}}, None


FORMS = {
    "/messages": (_messages, _anthropic_fault),
    "/chat/completions": (_chat, _openai_fault),
    "/responses": (_responses, _openai_fault),
    "generatecontent": (_generate, _gemini_fault),
}
