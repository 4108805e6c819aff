"""`pensieve serve`: a web server beside the worker."""

import errno
import logging
import os
import signal
import socket
import sys
import time
from functools import partial
from ipaddress import ip_address

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from pensieve.cli.terminal import say
from pensieve.supervisor import fork, prepare, supervise
from pipeline.actions.sign_in import set_up_path
from pipeline.errors import BadInput, PensieveError
from pipeline.threads import in_background

THREADS = 8  # Each keeps one database connection.
MOST_REQUEST_BYTES = 200_000_000
SECONDS_TO_STOP = 6


def serve(host: str, port: int) -> None:
    stopping = prepare()
    with _listen(host, port) as listener:
        address = _own_address(host, listener)
        SessionStore.clear_expired()
        _welcome(settings.DESK_URL or address)  # This loads every page's code, which the children then share.
        web = fork(partial(_answer_requests, listener, get_wsgi_application()))
    try:
        supervise(lambda: stopping() or not web.is_alive())
    finally:
        web.terminate()
        web.join(SECONDS_TO_STOP)
        web.kill()
    if not stopping():
        raise PensieveError(f"The web server died, so the worker was stopped too. See {settings.LOG_FILE}.")


def _answer_requests(listener: socket.socket, application: WSGIHandler, supervisor: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Waitress then gives open requests five seconds.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    in_background(lambda: _stop_with(supervisor))
    create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=MOST_REQUEST_BYTES,
        **settings.PROXY_OPTIONS,
    ).run()


def _stop_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(f"Port {port} is in use. Stop what is using it, or choose another with --port.") from None
        cause = str(error.strerror).partition(" (")[0]
        raise BadInput(f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port.") from None


def _own_address(host: str, listener: socket.socket) -> str:
    """Where a browser finds the server. Django answers only to names that it is told of."""
    bound, port = listener.getsockname()[:2]
    if ip_address(bound).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
        if not settings.DESK_URL:
            say("To reach the desk from another machine, set PENSIEVE_URL to the address that browsers will use.")
    name = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, name]
    return f"http://{name}:{port}"


def _welcome(address: str) -> None:
    say(f"The desk is at {address}{reverse('admin:index')} and the worker is starting. Stop both with Ctrl-C.")
    if path := set_up_path():
        say(f"To sign in, first set up the admin account. This link works once:\n{address}{path}")
