import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit, urlunsplit

_TRACKING = re.compile(
    r"(utm_\w+|fbclid|[gd]clid|[gw]braid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(enc|mi))(=|$)", re.I
)
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def canonical_url(url: str) -> str:
    """One spelling for the addresses of one page. What is no URL comes back as it is, for the fetcher to refuse."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    user, at, host = parts.netloc.rpartition("@")
    host = host.lower().removesuffix(_DEFAULT_PORTS.get(parts.scheme, ""))
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
    return urlunsplit((parts.scheme, user + at + host, parts.path or ("/" if host else ""), query, ""))


def in_domains(url: str, domains: Iterable[str]) -> bool:
    """Whether the URL's host is one of the domains, or lies under one."""
    host = _host(url)
    names = (_host(domain.strip().lstrip("*.")).removeprefix("www.") for domain in domains)
    return any(f".{host}".endswith(f".{name}") for name in names if name)


def _host(address: str) -> str:
    with suppress(ValueError):
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host.rstrip(".").encode("idna").decode()
    return ""
