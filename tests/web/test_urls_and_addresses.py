from ipaddress import ip_address

import pytest

from pipeline.web.addresses import is_public
from pipeline.web.urls import canonical_url, in_domains


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTPS://Example.ORG:443/A%2Fb?utm_source=x&q=a+b&fbclid=1#top", "https://example.org/A%2Fb?q=a+b"),
        ("http://example.org?utm_medium=x", "http://example.org/"),
        ("http://example.org:8080/?ref=v2&_gallery=1", "http://example.org:8080/?ref=v2&_gallery=1"),
        ("http://[broken", "http://[broken"),
    ],
)
def test_one_page_has_one_url(url, canonical):
    assert canonical_url(url) == canonical


@pytest.mark.parametrize(
    ("url", "domain", "expected"),
    [
        ("https://News.Example.org.:8443/a", "example.org", True),
        ("https://example.org/", "https://www.Example.org/", True),
        ("https://a.example.org/", "*.example.org", True),
        ("https://xn--bcher-kva.example/", "bücher.example", True),
        ("https://notexample.org/", "example.org", False),
        ("https://example.org@other.test/example.org", "example.org", False),
        ("memo", "", False),
    ],
)
def test_a_domain_covers_its_subdomains_only(url, domain, expected):
    assert in_domains(url, [domain]) is expected


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1"),
        *("192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"])
def test_addresses_that_are_public(address):
    assert is_public(ip_address(address))
