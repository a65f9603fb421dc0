"""The page on this machine alone. The server has a fixed list of files, and one way in to the bridge."""

import errno
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from fwdcalc.errors import InputError
from fwdcalc.web import bridge
from fwdcalc.web.page import front_files
from fwdcalc.web.problem import Problem

USUAL_PORT = 8471  # the same each time, so that links and a browser's stored answers last


class Server(ThreadingHTTPServer):
    server_bind = TCPServer.server_bind  # HTTPServer's own looks the machine's name up, which can be slow

    def __init__(self, problem: Problem, port: int) -> None:
        self.token, self.lock = secrets.token_urlsafe(), threading.Lock()
        self.files = {f"/{name}": text for name, text in front_files(problem, {"token": self.token}).items()}
        self.files["/"] = self.files["/index.html"]
        super().__init__(("127.0.0.1", port), _Handler)
        port = self.server_address[1]
        self.hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        self.address = f"http://{self.hosts[0]}/"


def listening(problem: Problem, port: int | None) -> Server:
    """On the port asked for; or else on the usual one, if it is free."""
    try:
        return Server(problem, USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return Server(problem, 0)
        raise InputError(f"cannot use port {port}: {error.strerror}", hint="leave --port out") from None


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version, timeout = "HTTP/1.1", 60
    disable_nagle_algorithm = True  # or each reply waits 40 ms

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if not self._is_from_the_page():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(self.server.files[path], "text/javascript" if path.endswith(".js") else "text/html")

    def do_POST(self) -> None:
        token, length = self.headers.get("X-Token", ""), self.headers.get("Content-Length", "")
        has_the_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        if not (self._is_from_the_page() and has_the_token):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path != "/bridge":
            self.send_error(HTTPStatus.NOT_FOUND)
        elif not (length.isdecimal() and len(length) < 10 and int(length) <= bridge.MAX_REQUEST):
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            request = self.rfile.read(int(length)).decode(errors="replace")
            with self.server.lock:  # the bridge catches warnings, which all threads share
                reply = bridge.answer(request)
            self._send(reply, "application/json")

    def _is_from_the_page(self) -> bool:
        """Another site may post here, or point a name of its own at this machine."""
        host = self.headers.get("Host")
        return host in self.server.hosts and self.headers.get("Origin") in (None, f"http://{host}")

    def _send(self, text: str, kind: str) -> None:
        data = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        """Every keystroke is a request, and none is worth a line."""
