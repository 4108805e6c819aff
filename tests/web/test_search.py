from contextlib import ExitStack

import pytest

from pipeline.errors import BadInput
from pipeline.web.fetcher import Fetcher
from pipeline.web.search.hits import Hit, SearchError
from pipeline.web.search.services import build_services
from pipeline.web.search.settings import SearchSettings
from tests.support.loopback import Loopback, Response
from tests.support.web_server import WebServer, article_html

KEYS = {"tavily": "tavily-secret", "brave": "brave-secret"}
URL = "https://example.org/fees"


def feed(entries="", total=0):
    count = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{total}</totalResults>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{count}{entries}</feed>'


FOUND = {
    "tavily": {"results": [{"url": URL, "title": "Fees", "content": "Up & up"}]},
    "brave": {"web": {"results": [{"url": URL, "title": "Fees", "description": "<strong>Up</strong> &amp; up"}]}},
    "searxng": {
        "results": [{"url": URL, "title": "Fees", "content": "Up & up"}, {"url": "magnet:?x", "title": None}],
        "unresponsive_engines": [["bing", "timeout"]],
    },
    "wikipedia": {"query": {"search": [{"title": "Fees", "snippet": '<span class="searchmatch">Up</span> &amp; up'}]}},
    "arxiv": feed(
        "<entry><id>http://arxiv.org/abs/1v2</id><title>Fees</title><summary>Up &amp;\n up</summary></entry>"
    ),
}
NOTHING = {
    "tavily": {"results": []},
    "brave": {"type": "search", "query": {"original": "fees"}},
    "searxng": {"results": [], "unresponsive_engines": []},
    "wikipedia": {"query": {"search": []}},
    "arxiv": feed(),
}
ARXIV_ERROR = feed("<entry><title>Error</title><summary>bad query</summary></entry>")
each_service = pytest.mark.parametrize("name", FOUND)


@pytest.fixture
def stand_in():
    """A service, and the server that gives it these responses in turn and then repeats the last."""

    def start(name, *responses, **settings):
        waiting = iter(responses)
        server = stack.enter_context(Loopback(lambda request: next(waiting, responses[-1])))
        settings = {f"{service}_api_key": key for service, key in KEYS.items()} | settings
        service = build_services(SearchSettings((name,), endpoints={name: server.url}, **settings))[name]
        service.pace.interval = 0
        return service, server

    with ExitStack() as stack:
        yield start


def sent(server):
    request = server.received[-1]
    return request.json if request.method == "POST" else request.query


@each_service
def test_a_service_recovers_from_passing_trouble_and_gives_hits(stand_in, name):
    limited = Response(status=429, headers={"retry-after": "0"})
    service, server = stand_in(name, limited, limited, Response(status=502), Response(FOUND[name]))
    url = {"wikipedia": f"{server.url}/wiki/Fees", "arxiv": "https://arxiv.org/pdf/1v2"}.get(name, URL)

    assert service.search("fees") == [Hit(url=url, title="Fees", snippet="Up & up")]


@each_service
def test_finding_nothing_is_no_error(stand_in, name):
    service, _ = stand_in(name, Response(NOTHING[name]))

    assert service.search("fees") == []


@each_service
@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response(status=429), "429"),
        (Response(status=503), "down"),
        (Response("<html>Sign in</html>"), "not a list of search results"),
        (Response({"message": "hello"}), "not a list of search results"),
    ],
)
def test_a_failure_is_never_an_empty_list(stand_in, name, response, reason):
    service, _ = stand_in(name, response)

    with pytest.raises(SearchError, match=reason):
        service.search("fees")


@pytest.mark.parametrize(
    ("name", "response", "advice"),
    [
        ("tavily", Response({"detail": {"error": "Unauthorized"}}, 401), "TAVILY_API_KEY"),
        ("tavily", Response(status=432), "limit is used up"),
        ("tavily", Response("Bad request from tavily-secret", 400), r"Bad request from \[key\]"),
        ("brave", Response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "BRAVE_API_KEY"),
        ("brave", Response({"error": {"code": "VALIDATION"}}, 422), "VALIDATION"),
        ("searxng", Response(status=403), r"search\.formats"),
        ("searxng", Response({"results": [], "unresponsive_engines": [["bing", "timeout"]]}), "bing: timeout"),
        ("wikipedia", Response({"error": {"code": "busy", "info": "Search is too busy"}}), "too busy"),
        ("arxiv", Response(ARXIV_ERROR), "bad query"),
        ("arxiv", Response(ARXIV_ERROR, 400), "bad query"),
        ("arxiv", Response(feed(total=12)), "sent none"),
    ],
)
def test_an_error_says_what_to_mend(stand_in, name, response, advice):
    service, server = stand_in(name, response)

    with pytest.raises(SearchError, match=advice):
        service.search("fees")

    assert len(server.received) == 1


@each_service
def test_a_key_goes_to_its_own_service_and_follows_no_redirect(stand_in, name):
    with WebServer() as elsewhere:
        service, server = stand_in(name, Response(status=307, headers={"location": elsewhere.url}))
        with pytest.raises(SearchError, match="redirects"):
            service.search("fees")

    assert elsewhere.received == []
    assert [owner for owner, key in KEYS.items() if key in str(server.received[0].headers)] == [name] * (name in KEYS)


@pytest.mark.parametrize("query", ["patents " * 100, "a b " * 100, "特許" * 300], ids=["long", "wordy", "unspaced"])
@pytest.mark.parametrize(
    ("name", "field", "characters", "words"),
    [("tavily", "query", 399, 200), ("brave", "q", 400, 50), ("wikipedia", "srsearch", 300, 300)],
)
def test_a_long_query_is_cut_to_fit(stand_in, query, name, field, characters, words):
    service, server = stand_in(name, Response(NOTHING[name]))

    service.search(query)

    asked = sent(server)[field]
    assert query.startswith(asked)
    assert 90 < len(asked) <= characters
    assert len(asked.split()) <= words


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("tavily", "time_range", "week"),
        ("tavily", "max_results", "20"),
        ("brave", "count", "20"),
        ("brave", "search_lang", "de"),
        ("brave", "freshness", "to20"),
        ("searxng", "time_range", "month"),
        ("searxng", "q", "the ddg fees"),
        ("arxiv", "search_query", "(all:ddg OR all:fees) AND submittedDate:[20"),
    ],
)
def test_options_are_put_in_the_services_terms(stand_in, name, field, value):
    service, server = stand_in(name, Response(NOTHING[name]))

    service.search("the !ddg fees", limit=50, language="de-AT", within_days=7)

    assert value in str(sent(server)[field])


def test_the_shared_key_serves_the_one_keyed_service(stand_in):
    service, server = stand_in("brave", Response(NOTHING["brave"]), brave_api_key="", search_api_key="shared")

    service.search("fees")

    assert server.received[0].headers["x-subscription-token"] == "shared"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SearchSettings(("google",)), "not a search service"),
        (SearchSettings(("tavily",), brave_api_key="secret"), "Set TAVILY_API_KEY"),
        (SearchSettings(("tavily", "brave"), tavily_api_key="secret", search_api_key="secret"), "Set BRAVE_API_KEY"),
        (SearchSettings(("brave",), brave_api_key="“secret”"), "unusual character"),
        (SearchSettings(("searxng",)), "Set SEARXNG_URL"),
        (SearchSettings(("searxng",), searxng_url="localhost:8080"), "Set SEARXNG_URL"),
    ],
)
def test_bad_settings_are_refused_without_showing_a_key(settings, message):
    with pytest.raises(BadInput, match=message) as raised:
        build_services(settings)

    assert "secret" not in f"{raised.value} {settings}"


def test_a_hit_from_searxng_can_be_fetched():
    with WebServer({"/a": article_html("Fees", ["They rose."]), "/b": article_html("Rain", ["It fell."])}) as web:
        services = build_services(SearchSettings(("anthropic", "searxng", "none"), searxng_url=f"{web.url}/search"))
        [hit] = services["searxng"].search("fees", limit=1)
        page = Fetcher(allow=["127.0.0.0/8"]).fetch(hit.url)

    assert list(services) == ["searxng"]
    assert page.document.text == "Fees\nThey rose."
