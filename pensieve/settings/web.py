"""The apps, and all that serving pages takes."""

from datetime import timedelta

from pensieve.bundled import bundled
from pensieve.settings import deployment

INSTALLED_APPS = [
    "pensieve.apps.Unfold",
    "pensieve.apps.Admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_q",
    "ninja",  # Or its page of API documentation would load from a CDN.
    "pipeline",
    "memory",
    "publishing",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "pensieve.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "pensieve.reloading.fresh_services",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "pensieve.urls"
WSGI_APPLICATION = "pensieve.wsgi.application"

STATIC_URL = "/static/"
STATICFILES_DIRS = [bundled("templates") / "static"]
WHITENOISE_USE_FINDERS = True
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [bundled("templates")],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000_000  # A long draft in a form. Files are counted apart.

# Cookies ignore ports, and other Django sites on localhost use the usual names.
SESSION_COOKIE_NAME = "pensieve_session"
CSRF_COOKIE_NAME = "pensieve_csrf"
CSRF_FAILURE_VIEW = "pipeline.admin.refusals.stale_form"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
PASSWORD_RESET_TIMEOUT = 3 * 24 * 60 * 60
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "pipeline.actions.roles.RoleBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

# By name, because behind a proxy everyone has one address, and a guesser can have many.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "pipeline.admin.refusals.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
SILENCED_SYSTEM_CHECKS = [*deployment.SILENCED_SYSTEM_CHECKS, "axes.W006"]  # It asks for lockout by address.


def _shades(hue: float, chroma: float) -> dict[str, str]:
    lightness = {50: 98.5, 100: 96.5, 200: 92, 300: 86, 400: 71, 500: 55, 600: 46, 700: 38, 800: 28, 900: 21, 950: 16}
    return {
        str(shade): f"oklch({light}% {chroma * min(1, (100 - light) / 35):.3f} {hue})"
        for shade, light in lightness.items()
    }


UNFOLD = {
    "SITE_TITLE": "Pensieve",
    "SITE_HEADER": "Pensieve",
    "GLOBAL_CALLBACK": "pipeline.admin.navigation.frame",
    "COLORS": {"base": _shades(70, 0.01), "primary": _shades(265, 0.16)},
}
