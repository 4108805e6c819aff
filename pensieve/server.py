"""`pensieve serve`: the web server on threads of the process that supervises the worker."""

import errno
import logging
import socket
from ipaddress import ip_address

import waitress
from django.conf import settings
from django.urls import reverse

from pensieve.cli.terminal import say
from pensieve.supervisor import prepare, supervise
from pipeline.actions.sign_in import set_up_path
from pipeline.errors import BadInput
from pipeline.threads import in_background

THREADS = 8  # Each keeps one database connection.
MOST_REQUEST_BYTES = 200_000_000
SECONDS_TO_FINISH_REQUESTS = 5


def serve(host: str, port: int) -> None:
    stopping = prepare()
    listener = _listen(host, port)
    address = _own_address(host, listener)
    from pensieve.wsgi import application

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=MOST_REQUEST_BYTES,
        **settings.PROXY_OPTIONS,
    )
    _welcome(settings.DESK_URL or address)
    web = in_background(server.run)
    web.add_done_callback(lambda _: stopping.set())
    supervise(stopping)
    server.task_dispatcher.shutdown(timeout=SECONDS_TO_FINISH_REQUESTS)
    if web.done():
        web.result()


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
