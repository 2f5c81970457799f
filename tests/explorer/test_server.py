"""The server answers its own page and nothing else."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

import netsim as ns
from netsim.cli import main
from netsim.explorer import launch, server

MOVE = {"action": "Move", "name": "v", "value": 0.2}


@pytest.fixture
def explorer():
    with ns.explore("ddm", browser=False) as running:
        yield running


def ask(url, content=None, **headers):
    """The status, the text and the headers of the reply. With `content`, it is a POST."""
    address, body = urlsplit(url), None if content is None else json.dumps(content)
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    connection = HTTPConnection(address.netloc, timeout=60)
    try:
        connection.request("GET" if body is None else "POST", address.path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers
    finally:
        connection.close()


def test_the_model_as_changed_reaches_python_and_a_file(explorer, tmp_path):
    assert ask(explorer.url + "act", MOVE, Origin=explorer.url.rstrip("/"))[0] == 200
    (tmp_path / "saved.json").write_text(ask(explorer.url + "model", {})[1])
    expected = ns.load("ddm", v=0.2).freeze()
    assert explorer.model.freeze() == ns.load(tmp_path / "saved.json").freeze() == expected


def test_other_sites_and_bad_requests_are_refused(explorer):
    for content, headers, status in [
        (MOVE, {"Host": "other.example"}, 400),
        (MOVE, {"Host": "other.example", "Origin": "http://other.example"}, 400),
        (MOVE, {"Origin": "http://other.example"}, 403),
        (MOVE, {"Origin": "http://127.0.0.1:1"}, 403),
        (MOVE, {"Origin": "null"}, 403),
        (MOVE, {"Content_Type": "text/plain"}, 415),
        (None, {}, 405),
        (MOVE | {"value": "0.2"}, {}, 400),
        ({"action": "Run"}, {}, 400),
    ]:
        assert ask(explorer.url + "act", content, **headers)[0] == status
    assert explorer.model.params["v"] == 0.383
    assert ask(explorer.url + "../server.py")[0] == 404


def test_the_page_loads_nothing_from_elsewhere_and_cannot_be_framed(explorer):
    status, _, headers = ask(explorer.url)
    assert status == 200
    assert re.match(
        "default-src 'none'.*frame-ancestors 'none'", headers["Content-Security-Policy"]
    )
    assert explorer._server._socket.getsockname()[0] == "127.0.0.1"
    source = "".join(file.read_text("utf-8") for file in server._files())
    assert re.findall(r"https?://[^\"]*|innerHTML", source) == ["http://www.w3.org/2000/svg"]


def test_trials_are_behind_a_secret_address():
    with ns.explore("ddm", ns.simulate("ddm", 20, seed=1), browser=False) as explorer:
        root = f"http://{urlsplit(explorer.url).netloc}/"
        assert [ask(url + "act", MOVE)[0] for url in (root, explorer.url)] == [404, 200]


def test_a_notebook_frames_the_page_and_opens_no_tab(monkeypatch):
    monkeypatch.setitem(launch.sys.modules, "ipykernel", object())
    monkeypatch.setattr(launch.webbrowser, "open", pytest.fail)
    with ns.explore("ddm") as explorer:
        assert f'<iframe src="{explorer.url}"' in explorer._repr_html_()
        assert len(urlsplit(explorer.url).path) > 20
        assert "frame-ancestors" not in ask(explorer.url)[2]["Content-Security-Policy"]


def test_a_port_in_use_is_named_and_is_free_once_closed(explorer):
    port = urlsplit(explorer.url).port
    with pytest.raises(ns.NetsimError, match=f"Port {port} cannot be used"):
        ns.explore("ddm", port=port, browser=False)
    explorer.close()
    with ns.explore("lba", port=port, browser=False) as again:
        assert json.loads(ask(again.url + "act", {"action": "Look"})[1])["name"] == "lba"


def test_the_command_prints_its_address_and_serves_until_interrupted(monkeypatch):
    seen = []

    def visit(url):
        seen.append(json.loads(ask(url + "act", {"action": "Look"})[1])["sliders"][0]["value"])

    monkeypatch.setattr(launch.webbrowser, "open", visit)
    monkeypatch.setattr(launch.Explorer, "wait", launch.Explorer.close)
    for flags in ([], ["--no-browser"]):
        result = CliRunner().invoke(main, ["explore", "ddm", "--set", "a=0.2", *flags])
        assert re.match(r"Exploring ddm at http://127.0.0.1:\d+/ ", result.stdout)
    assert seen == [0.2]
    assert "Give a FILE too" in CliRunner().invoke(main, ["explore", "ddm", "--fix", "a"]).stderr


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(launch.sys.modules, "uvicorn", None)
    result = CliRunner().invoke(main, ["explore", "ddm"])
    assert (result.exit_code, 'pip install "cognetsim[explore]"' in result.stderr) == (1, True)
