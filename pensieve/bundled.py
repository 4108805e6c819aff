from pathlib import Path


def bundled(name: str) -> Path:
    """A folder at the top of a checkout, which a wheel holds inside this package."""
    package = Path(__file__).parent
    return package.parent / name if (package.parent / "manage.py").exists() else package / f"_{name}"
