from django.conf import settings
from django.urls import path, re_path

from pensieve.pages import blog, feeds, manual, preview

_posts = f"{settings.SITE.post_route('')}/".lstrip("/")

urlpatterns = [
    path("", blog.front_door),
    path("help/", manual.contents, name="help"),
    path("help/<slug:name>/", manual.page, name="help-page"),
    re_path(r"^help/(?P<name>.+\.\w+)$", manual.picture),
    path("preview/<uuid:token>/", preview.preview, name="preview"),
    path("sitemap.xml", feeds.sitemap, name="blog-sitemap"),
    path(_posts, blog.index, name="blog"),
    path(f"{_posts}feed.xml", feeds.feed, name="blog-feed"),
    path(f"{_posts}<slug:slug>.record.json", blog.record, name="blog-record"),
    path(f"{_posts}<slug:slug>", blog.post, name="blog-post"),
    path(f"{_posts}<slug:slug>/", blog.with_a_slash),
]
