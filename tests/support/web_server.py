"""A small web on 127.0.0.1: pages to fetch, and a SearXNG to find them with."""

import re
from html import escape, unescape

from tests.support.loopback import Loopback, Response


def article_html(title, paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title></head>'
        f"<body><article><h1>{escape(title)}</h1>{body}</article></body></html>"
    )


class WebServer(Loopback):
    """`pages` maps a path to HTML or a Response. `results` maps a query to paths, or to a Response."""

    def __init__(self, pages=None, results=None):
        super().__init__()
        self.pages = dict(pages or {})
        self.results = results or (lambda query: [path for path in self.pages if path != "/robots.txt"])

    @property
    def paths(self):
        return [request.path for request in self.received]

    @property
    def queries(self):
        return [request.query["q"] for request in self.received if request.path == "/search"]

    def respond(self, request):
        if request.path == "/search":
            return self._search(request.query["q"])
        page = self.pages.get(request.path, Response("Not found", status=404))
        return Response(page, headers={"content-type": "text/html; charset=utf-8"}) if isinstance(page, str) else page

    def _search(self, query):
        found = self.results(query)
        if isinstance(found, Response):
            return found
        return Response({"query": query, "results": [self._result(path) for path in found], "unresponsive_engines": []})

    def _result(self, path):
        title, snippet = self._first("title", path) or path, self._first("p", path)
        return {"url": self.url + path, "title": title, "content": snippet, "engine": "loopback"}

    def _first(self, tag, path):
        page = self.pages.get(path)
        element = re.search(f"<{tag}>(.*?)</{tag}>", page) if isinstance(page, str) else None
        return unescape(element[1]) if element else ""
