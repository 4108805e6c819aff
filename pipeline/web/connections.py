"""HTTP connections that end by a deadline, and go only to addresses that were checked."""

import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote

import httpcore2
import httpx2

from pipeline.threads import in_background
from pipeline.web.addresses import Address

AGENT = "Pensieve"
_CONNECT_SECONDS = 5
_deadline: ContextVar[float] = ContextVar("deadline")


class NoAnswer(Exception):
    """A request that brought no whole reply. The message is the reason."""


class Dropped(NoAnswer):
    """The connection broke, so another try may do better."""


def new_client(contact: str, permits: Callable[[Address], bool] = lambda address: True) -> httpx2.Client:
    """A client for use within `time_limit`. It follows no redirect, keeps no cookie and knows no proxy."""
    transport = httpx2.HTTPTransport(verify=_tls())
    # The transport has no public way to take a network backend.
    transport._pool = httpcore2.ConnectionPool(
        _tls(),
        max_connections=None,
        max_keepalive_connections=32,
        keepalive_expiry=5,
        network_backend=_Backend(permits),
    )
    comment = f" ({quote(contact, safe='@:/+?=&~% ')})" if contact else ""
    return httpx2.Client(
        transport=transport,
        headers={"user-agent": f"{AGENT}/{version('django-pensieve')}{comment}"},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=None,
        trust_env=False,
    )


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Bounds all the waiting inside, which a timeout for each read does not, and turns failures into NoAnswer."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    except httpx2.TimeoutException, TimeoutError:
        raise NoAnswer(f"too slow (no whole answer in {seconds:g} seconds)") from None
    except httpx2.ConnectError as error:
        raise NoAnswer(f"no connection ({error})") from None
    except httpx2.DecodingError, httpx2.InvalidURL, UnicodeError:
        raise NoAnswer("the answer is malformed") from None
    except httpx2.TransportError:
        raise Dropped("the answer broke off or is malformed") from None
    finally:
        _deadline.reset(token)


def resolve(host: str) -> list[Address]:
    lookup = in_background(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))  # It takes no timeout.
    try:
        return [ip_address(entry[4][0]) for entry in lookup.result(_time_left())]
    except socket.gaierror, UnicodeError:
        raise NoAnswer(f"the host {host} was not found") from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _time_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


class _Backend(httpcore2.SyncBackend):
    def __init__(self, permits: Callable[[Address], bool]) -> None:
        self._permits = permits

    def connect_tcp(self, host: str, port: int, *args: Any, **kwargs: Any) -> httpcore2.NetworkStream:
        """Connects to the very address that was checked, so a name cannot change its answer in between."""
        addresses = resolve(host)
        if not all(map(self._permits, addresses)):
            raise NoAnswer(f"{host} is a private address (PENSIEVE_FETCH_ALLOW lists the networks that may be fetched)")
        for address in addresses[:-1]:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return _Stream(super().connect_tcp(str(address), port, min(_CONNECT_SECONDS, _time_left())))
        return _Stream(super().connect_tcp(str(addresses[-1]), port, _time_left()))


class _Stream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _time_left()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
