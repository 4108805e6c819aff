"""What steers every run. Importing a module registers its pages."""

from pipeline.admin.settings import configuration, program

__all__ = ["configuration", "program"]
