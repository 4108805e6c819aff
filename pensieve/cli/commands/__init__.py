"""Every command with its options. Each only translates them for the code that does the work."""

from importlib import import_module

from pensieve.cli.commands.app import app

__all__ = ["app"]

# In the order that `--help` lists them.
for subject in "running deciding projects evidence posts serving access operations steering flows memory".split():  # noqa: SIM905
    import_module(f"{__name__}.{subject}")
