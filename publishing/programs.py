"""Running a deployment's programs: no shell, no prompts, no model keys, and a time limit."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from publishing.errors import DeployError

_WITHHELD = re.compile(
    r"API_?KEY|^(?:ANTHROPIC|OPENAI)_|^DATABASE_URL$|^(?:PG|POSTGRES_)PASSWORD$"
    r"|^(?:PENSIEVE|DJANGO)_.*(?:SECRET|MAIL|TOKEN)",
    re.IGNORECASE,
)
_NAMES_A_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH(?!OR_)", re.IGNORECASE)


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    complaint: str  # The end of what the program said, fit to show.


def run(arguments: Sequence[str], folder: Path, *, seconds: float, env: Mapping[str, str], stdin: str = "") -> Outcome:
    # Files rather than pipes, which a server that the program leaves running would hold open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                env={name: value for name, value in os.environ.items() if not _WITHHELD.search(name)} | dict(env),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,  # With no terminal, nothing can ask for a password.
            )
        except OSError as error:
            name = arguments[0].partition("=")[0]
            raise DeployError(f"Cannot run {name} in {folder}: {error.strerror}. Check that it is there.") from None
        _wait(process, stdin, seconds, arguments[0])
        output.seek(0)
        errors.seek(0)
        said, complained = (stream.read().decode(errors="replace") for stream in (output, errors))
    return Outcome(process.returncode, said, _without_credentials(complained.strip() or said.strip(), arguments)[-600:])


def _wait(process: subprocess.Popen[bytes], stdin: str, seconds: float, name: str) -> None:
    try:
        process.communicate(stdin.encode(), timeout=seconds)
    except subprocess.TimeoutExpired:
        raise DeployError(f"{name} did not finish in {seconds:g} s and was stopped. Try it by hand.") from None
    finally:
        if process.poll() is None:
            _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    for sign in (signal.SIGTERM, signal.SIGKILL):  # Asked first, git removes its lock files.
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, sign)
            process.wait(timeout=2)


def _without_credentials(text: str, arguments: Sequence[str]) -> str:
    options = re.findall(r"(?<!\S)(-[\w-]+)[= ](?!-)(\S+)", " ".join(arguments))
    for name, value in [*os.environ.items(), *options]:
        if _NAMES_A_SECRET.search(name) and len(value) >= 6:
            text = text.replace(value, "***")
    text = re.sub(r"(?<=://)[^/\s]+@", "***@", text)
    return re.sub(r"(://[^\s?]+\?)[^\s'\"]+", r"\1***", text)
