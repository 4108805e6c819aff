from django.urls import include, path

urlpatterns = [
    path("", include("pensieve.desk")),
    path("", include("pensieve.health")),
    path("api/v1/", include("pensieve.api.urls")),
    path("", include("pensieve.pages.urls")),
]
