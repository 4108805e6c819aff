"""Every command with its options. Each only translates them for the code that does the work."""

from importlib import import_module

from pensieve.cli.commands.app import app

__all__ = ["app"]

# In the order that `--help` lists them.
SUBJECTS = "running deciding projects evidence posts rechecks serving access operations steering flows memory"
for subject in SUBJECTS.split():
    import_module(f"{__name__}.{subject}")
