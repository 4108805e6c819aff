"""Drafting an article, and revising it by edits."""
