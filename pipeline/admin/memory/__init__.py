"""What the desk remembers. Importing a module registers its pages."""

from pipeline.admin.memory import cellar, notes

__all__ = ["cellar", "notes"]
