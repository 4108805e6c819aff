from django.contrib import admin
from django.http import HttpResponse

from pipeline.admin.base import Request, render


@admin.site.admin_view
def home(request: Request) -> HttpResponse:
    return render(request, "desk/base.html", title="Home")
