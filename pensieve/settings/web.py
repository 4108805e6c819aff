"""The apps, and all that serving pages takes."""

from pensieve.bundled import bundled

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.staticfiles",
    "django_q",
    "pipeline",
    "memory",
    "publishing",
]
AUTHENTICATION_BACKENDS = ["pipeline.actions.roles.RoleBackend"]
ROOT_URLCONF = "pensieve.urls"
STATIC_URL = "/static/"
TEMPLATES = [
    {"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [bundled("templates")], "APP_DIRS": True}
]
