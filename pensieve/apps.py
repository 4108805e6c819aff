"""The admin and its theme, installed so that nothing of the desk is imported until a page is asked for."""

from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class Unfold(AppConfig):
    name = "unfold"


class Admin(SimpleAdminConfig):
    """It discovers no `admin` modules, so other apps' pages stay off the desk."""

    default_site = "unfold.sites.UnfoldAdminSite"
