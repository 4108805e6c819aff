"""One account for each role, named after it."""

from django.contrib.auth.models import User
from django.test import Client

from pipeline.actions.roles import Role, give_role

PASSWORD = "a long enough password"


def person(role, name=None):
    name = name or str(role)
    user = User.objects.filter(username=name).first() or User.objects.create_user(name, password=PASSWORD)
    give_role(user, Role(role))
    return user


def signed_in(role, name=None, **options):
    """A test client, with its account as `.user`."""
    client = Client(**options)
    client.user = person(role, name)
    client.force_login(client.user, "pipeline.actions.roles.RoleBackend")
    return client
