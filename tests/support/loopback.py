"""An HTTP server on 127.0.0.1 for the stand-ins to build on."""

import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """A body that is an iterable is sent in chunks; raising `Hangup` from it cuts the connection."""

    body: bytes | str | dict | list | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Hangup(Exception):
    pass


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        received = Received(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.owner.received.append(received)
        try:
            self._send(self.server.owner.respond(received))
        except Hangup, ConnectionError:
            self.close_connection = True

    do_GET = do_POST = _serve

    def _send(self, response):
        body, headers = response.body, dict(response.headers)
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"content-type": "application/json", **headers}
        if isinstance(body, str):
            body = body.encode()
        whole = isinstance(body, bytes)
        headers |= {"content-length": str(len(body))} if whole else {"transfer-encoding": "chunked"}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if whole:
            self.wfile.write(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class Loopback:
    """Use as a context manager. Pass `respond`, or override it."""

    def __init__(self, respond=None):
        if respond:
            self.respond = respond
        self.received = []

    def respond(self, request):
        raise NotImplementedError

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self._server.shutdown()
        self._server.server_close()
