"""A program with a token."""

import json

from django.test import Client

from pipeline.actions.permissions import operator
from pipeline.actions.roles import Role
from pipeline.actions.tokens import issue_token


class Caller:
    """Call it as in `editor("POST /runs", {...}, gives=201)`. Every failure must have the one shape."""

    def __init__(self, role, name=None):
        self.secret = issue_token(name or role, Role(role), by=operator()).secret
        headers = {"Authorization": f"Bearer {self.secret}"}
        self.client = Client(enforce_csrf_checks=True, headers=headers, SERVER_NAME="localhost")

    def send(self, line, body=None, **headers):
        method, path = line.split()
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/v1{path}", data, "application/json", headers=headers)

    def __call__(self, line, body=None, gives=200, **headers):
        response = self.send(line, body, **headers)
        assert response.status_code == gives, response.content
        if gives >= 400:
            assert set(response.json()) == {"status", "code", "detail", "fields", "current"}
        return response.json() if response["Content-Type"] == "application/json" else response.content
