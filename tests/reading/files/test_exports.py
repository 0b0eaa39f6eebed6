"""Files as other programs export them, each beside a near case that reads otherwise."""

import pytest


@pytest.mark.parametrize(
    "start",
    [
        "www.example.com:443 192.0.2.{} - -",
        "www.example.com:443 2001:db8::{} - Jane Roe",
        "192.0.2.{} - Jane Roe",
        "192.0.2.{}:5000 - -",
        "2001:db8::{} - Jane Roe",
    ],
)
def test_the_client_of_a_request_is_its_address(read, write, start):
    requests = enumerate([(1, "/a"), (2, "/c"), (1, "/b"), (2, "/a")])
    line = '{} [01/Mar/2024:09:00:0{} +0000] "GET {} HTTP/1.1" 200 5\n'
    log = "".join(line.format(start.format(client), second, path) for second, (client, path) in requests)
    assert read(write(log)) == [[("/a",), ("/b",)], [("/c",), ("/a",)]]


@pytest.mark.parametrize(
    ("keys", "activity"),
    [
        ("Activity code org:resource", "A1+Ann"),
        ("org:resource Activity code", "Ann+A1"),
        ("'Activity code' org:resource", "A1+Ann"),
        ("Activity code", "A1"),
        ("Activity org:resource", "pay+Ann"),
    ],
)
def test_a_classifiers_key_may_have_a_space(read, write, keys, activity):
    values = {"Activity": "pay", "Activity code": "A1", "org:resource": "Ann"}
    event = "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())
    log = f'<log><classifier name="c" keys="{keys}"/><trace><event>{event}</event></trace></log>'
    assert read(write(log, "log.xes")) == [[(activity,)]]
