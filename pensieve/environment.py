"""The environment variables, also read from `.env` in the workspace."""

import io
import os
import re
from difflib import get_close_matches
from email.utils import parseaddr
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

import platformdirs
from dotenv.parser import parse_stream
from pydantic import BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from pipeline.errors import BadInput


def _words(value: Any) -> Any:
    return value.replace(",", " ").lower().split() if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)]
AnyCase = BeforeValidator(lambda value: value.strip().lower())

MAIL_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


class Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", str_strip_whitespace=True
    )

    database_url: str = ""
    pensieve_secret_key: str = ""
    pensieve_url: str = ""
    pensieve_lease_seconds: float = Field(default=10, ge=1, le=600)
    pensieve_trusted_proxy: str = ""
    pensieve_time_zone: str = "UTC"
    pensieve_log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    pensieve_log_format: Annotated[Literal["text", "json"], AnyCase] = "text"
    pensieve_log_stderr: bool = False
    pensieve_mail_url: str = ""
    pensieve_mail_from: str = ""

    anthropic_api_key: str = ""
    anthropic_base_url: str = ""
    openai_api_key: str = ""
    openai_base_url: str = ""
    pensieve_model_fast: str = ""
    pensieve_model_default: str = ""
    pensieve_model_strong: str = ""
    pensieve_max_calls: int = Field(default=8, ge=1)

    pensieve_search: Words = ()
    tavily_api_key: str = ""
    brave_api_key: str = ""
    searxng_url: str = ""
    search_api_key: str = ""
    pensieve_contact: str = ""
    pensieve_fetch_allow: Words = ()

    pensieve_site_dir: Path | None = None
    pensieve_site_url: str = ""
    pensieve_posts_dir: str = "content/research/notes"
    pensieve_index_path: str = "content/blog/{language}/posts.json"
    pensieve_site_language: str = "en"
    pensieve_url_prefix: str = "/research/notes/"
    pensieve_site_math: bool = False
    pensieve_deploy_git: bool = False
    pensieve_deploy_command: str = ""
    pensieve_revalidate_url: str = ""
    pensieve_revalidate_secret: str = ""

    @field_validator("pensieve_fetch_allow")
    @classmethod
    def _networks(cls, networks: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(network, strict=False)) for network in networks)

    @field_validator("pensieve_url")
    @classmethod
    def _origin(cls, url: str) -> str:
        """In the form in which a browser sends it, since that is compared as text."""
        if not url:
            return ""
        parts = re.fullmatch(r"(https?)://([a-z\d_.-]+|\[[a-f\d:]+\])(?::(\d{1,5}))?/*", url.lower(), re.ASCII)
        if not parts:
            raise ValueError("write it as https://HOST or http://HOST:PORT, with no path")
        scheme, host, port = parts.groups()
        return f"{scheme}://{host}" + ("" if port in (None, "443" if scheme == "https" else "80") else f":{port}")

    @field_validator("pensieve_trusted_proxy")
    @classmethod
    def _proxy(cls, address: str) -> str:
        return address if address in ("", "*") else str(ip_address(address))

    @field_validator("pensieve_time_zone")
    @classmethod
    def _zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except KeyError, ValueError, OSError:
            raise ValueError("name a zone such as Europe/Berlin or UTC, with its capitals") from None

    @field_validator("pensieve_mail_url")
    @classmethod
    def _mail_server(cls, url: str) -> str:
        if url and not re.fullmatch(r"smtp(s|\+plain)?://([^/?#\[\]]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?", url):
            raise ValueError("write it as smtp://USER:PASSWORD@HOST:PORT, with / ? # [ ] in a password percent-encoded")
        if urlsplit(url).port == 0:
            raise ValueError("there is no port 0")
        return url

    @field_validator("pensieve_mail_from")
    @classmethod
    def _sender(cls, sender: str) -> str:
        if sender and not (sender.isprintable() and re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(sender)[1])):
            raise ValueError("write it as desk@example.com or as Name <desk@example.com>")
        return sender

    def secrets(self) -> list[str]:
        """Every value that must stay out of logs."""
        values = {name: value for name, value in self if isinstance(value, str)}
        whole = ("_key", "_secret", "_revalidate_url", "_deploy_command")
        found = [value for name, value in values.items() if name.endswith(whole)]
        for value in values.values():
            if credentials := re.search(r"://[^:/]*:(.+)@", value):
                found += [credentials[1], unquote(credentials[1])]
        return [value for value in found if value]


def workspace() -> Path:
    return Path(os.environ.get("PENSIEVE_HOME") or platformdirs.user_data_path("pensieve")).expanduser().resolve()


def _check_lines(file: Path) -> None:
    """The library passes over a line that it cannot read, and a lost key would mean running offline."""
    if not file.is_file():
        return
    known = [*map(str.upper, Environment.model_fields), "PENSIEVE_HOME"]
    for line in parse_stream(io.StringIO(file.read_text(encoding="utf-8-sig"))):
        text, name = line.original.string, (line.key or "").upper()
        number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if "\0" in text:
            raise BadInput(f"{file} is not UTF-8 text. Save it again as UTF-8.")
        if line.error or (name and line.value is None and name not in known):
            raise BadInput(f"{file}:{number}: Write this line as NAME=value, or begin it with # for a comment.")
        if name in known and (line.value or "").startswith(tuple("“”„‘’")):
            raise BadInput(f"{file}:{number}: The value of {name} is in curly quotes. Remove them.")
        if name not in known and (close := get_close_matches(name, known, n=1, cutoff=0.9)):
            raise BadInput(f"{file}:{number}: There is no variable {name}. Did you mean {close[0]}?")


def read_environment(home: Path) -> Environment:
    try:
        _check_lines(home / ".env")
        return Environment(_env_file=home / ".env")
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        raise BadInput(f"{str(problem['loc'][0]).upper()} cannot be used: {cause}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {home / '.env'}: {error.strerror}. Check who owns it.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{home / '.env'} is not UTF-8 text. Save it again as UTF-8.") from None
