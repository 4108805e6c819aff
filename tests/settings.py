"""The real settings, in a throwaway workspace and with none of the developer's keys or sites."""

import atexit
import os
import shutil
import tempfile

from pensieve.environment import Environment

for name in list(os.environ):
    if name.lower() in Environment.model_fields:
        del os.environ[name]
os.environ["PENSIEVE_HOME"] = tempfile.mkdtemp(prefix="pensieve-tests-")
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
atexit.register(shutil.rmtree, os.environ["PENSIEVE_HOME"], ignore_errors=True)

from pensieve.settings import *  # noqa: E402, F403
from pensieve.settings import DATABASES, WORKSPACE  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because the engine's threads each have a connection.
    DATABASES["default"]["TEST"] = {"NAME": str(WORKSPACE / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client would list every static file.
