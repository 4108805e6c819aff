import gzip
import itertools
import time
from dataclasses import replace
from ipaddress import ip_address

import pytest

from pipeline.threads import side_by_side
from pipeline.web import connections, pacing
from pipeline.web import fetcher as fetching
from pipeline.web.fetcher import Fetcher, Unreachable
from tests.support.documents import pdf_bytes
from tests.support.loopback import Hangup, Loopback, Response
from tests.support.web_server import WebServer, article_html
from tests.web.test_pacing import Clock

ARTICLE = article_html("Fees", ["The council raised the fee by 14%."])


@pytest.fixture
def web():
    with WebServer({"/a": ARTICLE}) as server:
        yield server


@pytest.fixture
def fetch():
    return Fetcher(allow=["127.0.0.1/32"], contact="desk@example.org").fetch


def redirect(location):
    return Response(status=302, headers={"location": location, "set-cookie": "seen=1"})


def in_turn(*responses):
    waiting = iter(responses)
    return Loopback(lambda request: Response(status=404) if request.path == "/robots.txt" else next(waiting))


def test_a_page_is_read_at_its_final_address(web, fetch):
    web.pages["/old"] = redirect("/a#top")

    page = fetch(f"{web.url}/old")

    assert (page.url, page.document.title) == (f"{web.url}/a", "Fees")
    assert web.received[-1].headers["user-agent"].endswith("(desk@example.org)")
    assert "cookie" not in web.received[-1].headers


def test_a_pdf_is_known_by_its_content(web, fetch):
    web.pages["/2401.00001v2"] = Response(pdf_bytes([["Fees rose."]]), headers={"content-type": "text/html"})

    assert fetch(f"{web.url}/2401.00001v2").document.text == "Fees rose."


def test_proxy_variables_are_ignored(web, monkeypatch):
    with WebServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        Fetcher(allow=["127.0.0.0/8"]).fetch(f"{web.url}/a")

    assert proxy.received == []


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (Response(ARTICLE, status=403), "HTTP 403"),
        (Response(status=302), "HTTP 302"),
        (redirect("/b"), "too many redirects"),
        (redirect("ftp://127.0.0.1/a"), "scheme"),
        (redirect("http://127.0.0.1:port/"), "HTTP 302"),
        (Response(b"\x89PNG", headers={"content-type": "image/png"}), "not a document"),
        (Response(b"junk", headers={"content-encoding": "gzip"}), "malformed"),
        (article_html("Just a moment...", ["This may take a few seconds."]), "bot wall"),
        (article_html("Courier", ["Checking your browser before you continue."]), "bot wall"),
        ("<title>App</title><noscript>You need to enable JavaScript to run this app.</noscript>", "bot wall"),
        (article_html("Page not found | Courier", ["Try our search."]), "placeholder"),
    ],
)
def test_a_page_that_gives_no_article_is_unreachable(web, fetch, page, reason):
    web.pages["/b"] = page

    with pytest.raises(Unreachable, match=reason):
        fetch(f"{web.url}/b")


def test_an_article_about_bot_walls_is_not_one(web, fetch):
    web.pages["/b"] = article_html("CAPTCHA fatigue", ["Sites say: verify you are human.", "Readers leave. " * 30])

    assert fetch(f"{web.url}/b").document.title == "CAPTCHA fatigue"


@pytest.mark.parametrize(
    ("start", "reason"), [("ftp://", "scheme"), ("http://ann:secret@", "credentials"), ("http://\n", "not a valid URL")]
)
def test_a_url_is_checked_before_anything_is_sent(web, fetch, start, reason):
    with pytest.raises(Unreachable, match=reason) as raised:
        fetch(web.url.replace("http://", start))

    assert web.received == []
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused(web, host):
    with pytest.raises(Unreachable, match=r"private address.*PENSIEVE_FETCH_ALLOW"):
        Fetcher().fetch(web.url.replace("127.0.0.1", host))

    assert web.received == []


def test_a_redirect_is_checked_when_it_connects(web, monkeypatch):
    """Loopback counts as public until the first server has answered."""
    monkeypatch.setattr(fetching, "is_public", lambda address: "/out" not in outside.paths)

    with WebServer({"/out": redirect(f"{web.url}/a")}) as outside, pytest.raises(Unreachable, match="private address"):
        Fetcher().fetch(f"{outside.url}/out")

    assert outside.paths == ["/robots.txt", "/out"]
    assert web.received == []


def test_the_connection_goes_to_the_checked_address_under_the_hosts_name(web, fetch, monkeypatch):
    for module in (connections, fetching):
        monkeypatch.setattr(module, "resolve", lambda host: [ip_address("127.0.0.1")])

    fetch(web.url.replace("127.0.0.1", "localhost") + "/a")

    assert web.received[-1].headers["host"].startswith("localhost:")


def test_robots_txt_is_obeyed_on_every_hop(web, fetch):
    web.pages["/robots.txt"] = Response("\ufeffUser-agent: pensieve\nDisallow: /a")

    with WebServer({"/out": redirect(f"{web.url}/a")}) as other, pytest.raises(Unreachable, match=r"robots\.txt"):
        fetch(f"{other.url}/out")

    assert web.paths == ["/robots.txt"]


def test_robots_txt_is_fetched_once_for_all_threads(web, fetch):
    side_by_side(fetch, [f"{web.url}/a"] * 16)

    assert web.paths == ["/robots.txt"] + ["/a"] * 16


def test_a_site_whose_robots_txt_fails_is_left_alone_until_it_recovers(web, fetch):
    web.pages["/robots.txt"] = Response(status=503)
    with pytest.raises(Unreachable, match=r"robots\.txt could not be read"):
        fetch(f"{web.url}/a")
    assert "/a" not in web.paths

    del web.pages["/robots.txt"]

    assert fetch(f"{web.url}/a").document.title == "Fees"


@pytest.mark.parametrize(
    ("allow", "delay", "waited"), [([], 0, 1), ([], 2, 4), ([], 600, 10), (["127.0.0.0/8"], 600, 0)]
)
def test_requests_are_spaced_except_on_the_operators_own_network(web, monkeypatch, allow, delay, waited):
    monkeypatch.setattr(fetching, "is_public", lambda address: address.is_loopback)
    monkeypatch.setattr(pacing, "time", clock := Clock())
    web.pages["/robots.txt"] = Response(f"User-agent: *\nCrawl-delay: {delay}")
    fetcher = Fetcher(allow)

    for _ in range(3):
        fetcher.fetch(f"{web.url}/a")

    assert clock.now == waited


def test_passing_trouble_is_tried_again(fetch):
    def broken_off():
        yield b"<html>Half"
        raise Hangup

    with in_turn(Response(status=429), Response(broken_off()), Response(ARTICLE)) as server:
        assert fetch(f"{server.url}/a").document.title == "Fees"


@pytest.mark.parametrize("retry_after", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_is_not_waited_for(fetch, retry_after):
    busy = Response(status=503, headers={"retry-after": retry_after})

    with in_turn(busy, Response(ARTICLE)) as server, pytest.raises(Unreachable, match="HTTP 503"):
        fetch(f"{server.url}/a")


def test_size_is_capped_after_decoding(web, fetch, monkeypatch):
    monkeypatch.setattr(fetching, "PAGE", replace(fetching.PAGE, size=100_000))
    web.pages["/packed"] = Response(gzip.compress(b"a" * 200_000), headers={"content-encoding": "gzip"})
    web.pages["/endless"] = Response(itertools.repeat(b"a" * 10_000))

    for path in ("/packed", "/endless"):
        with pytest.raises(Unreachable, match="too large"):
            fetch(web.url + path)


def test_a_dripping_server_is_given_up_on(web, fetch, monkeypatch):
    def drip():
        while True:
            yield b"a"
            time.sleep(0.01)

    monkeypatch.setattr(fetching, "PAGE", replace(fetching.PAGE, seconds=0.2))
    web.pages["/drip"] = Response(drip())

    with pytest.raises(Unreachable, match="too slow"):
        fetch(f"{web.url}/drip")
