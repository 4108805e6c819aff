"""The API with all its calls."""

from importlib import import_module

from pensieve.api.routes import CALLS, api

__all__ = ["CALLS", "api"]

# In the order that the documentation lists them.
SUBJECTS = """
    runs controls topics projects artifacts sources claims mending publishing posts
    memory flows workspace lab_log people webhooks
"""
for subject in SUBJECTS.split():
    import_module(f"pensieve.api.{subject}")
