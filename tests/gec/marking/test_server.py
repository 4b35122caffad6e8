import base64
import io
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import docx
import pytest

from gec.corrector import Corrector


def ask(address, path, body=None, **headers):
    connection = HTTPConnection(address.removeprefix("http://"))
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    method = headers.pop("method", "GET" if body is None else "POST")
    connection.request(method, path, body, headers)
    reply = connection.getresponse()
    data = reply.read()
    connection.close()
    is_json = reply.headers.get_content_type() == "application/json"
    return SimpleNamespace(
        status=reply.status, headers=reply.headers, body=json.loads(data) if is_json else data
    )


def api(address, route, **body):
    return ask(address, f"/api/{route}", json.dumps(body), Content_Type="application/json")


def check(address, **fields):
    return ask(address, "/v2/check", urlencode({"language": "en-US"} | fields))


def spans(reply):
    return [
        (m["offset"], m["length"], m["replacements"][0]["value"]) for m in reply.body["matches"]
    ]


def test_our_offsets_count_code_points_and_languagetools_count_utf16(start_server, by_model):
    address = start_server(by_model)
    assert api(address, "correct", text="🙂 She go home.").body["edits"][0]["start"] == 6
    assert spans(check(address, text="🙂 She go home."))[0][:2] == (7, 2)

    texts = [f"She have {number} cat. I did not recieve them." for number in range(2, 32)]
    with ThreadPoolExecutor(30) as clients:
        replies = list(clients.map(lambda text: api(address, "correct", text=text), texts))
    assert [reply.body["corrected"] for reply in replies] == [
        c.text for c in by_model.correct_all(texts)
    ]


def test_the_python_client_corrects_text_with_emoji(address):
    client = pytest.importorskip("language_tool_python", reason="needs language_tool_python")
    with client.LanguageTool("en-US", remote_server=address) as tool:
        corrected = tool.correct(
            "🙂🙂 We goed 👨‍👩‍👧 with umbrella🙂. However it really hit teh 🙂."
        )
    assert corrected == "🙂🙂 We went 👨‍👩‍👧 with an umbrella🙂. However, it hit the 🙂."


def test_an_insertion_has_a_word_to_underline(address):
    assert spans(check(address, text="However umbrella")) == [
        (0, 7, "However,"),
        (8, 8, "an umbrella"),
    ]


def test_annotated_text_keeps_its_markup(address):
    items = [
        {"markup": "<p title='🙂 teh'>"},
        {"text": "On teh mat"},
        {"markup": "</p>", "interpretAs": "\n\n"},
        {"text": "Take "},
        {"markup": "<b>"},
        {"text": "umbrella"},
    ]
    reply = check(address, data=json.dumps({"annotation": items}))
    assert spans(reply) == [(21, 3, "the"), (32, 5, "Take an ")]
    assert reply.body["matches"][0]["sentence"] == "On teh mat"


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({"language": "auto", "level": "picky", "useragent": "x"}, 2),
        ({"language": "en-us", "mode": "allButTextLevelOnly"}, 2),
        ({"mode": "textLevelOnly"}, 0),
        ({"text": ""}, 0),
        ({"disabledRules": "X,GEC_R_SPELL"}, 1),
        ({"disabledCategories": "TYPOS,GRAMMAR"}, 0),
        ({"enabledOnly": "true", "enabledCategories": "TYPOS"}, 1),
    ],
)
def test_languagetool_parameters(address, fields, count):
    assert len(check(address, **{"text": "We goed to teh shop."} | fields).body["matches"]) == count


def test_parameters_may_be_in_the_address_and_v2_left_out(address):
    assert spans(ask(address, "/check?language=en&text=On+teh+mat")) == [(3, 3, "the")]
    assert spans(ask(address, "/v2/check?language=en", "text=On+teh+mat")) == [(3, 3, "the")]
    assert {"name": "English (GB)", "code": "en", "longCode": "en-GB"} in ask(
        address, "/v2/languages"
    ).body


@pytest.mark.parametrize(
    "body",
    ["", "text=a&data={}", "data=[", 'data={"annotation":[{}]}', "text=%FF", "text=a&language=de"],
)
def test_bad_checks_are_refused(address, body):
    assert ask(address, "/v2/check", body).status == 400


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "exactly one"),
        ({"text": 3}, "body.text"),
        ({"file": "*"}, "not base64"),
        ({"name": "a.docx", "file": base64.b64encode(b"%PDF-1").decode()}, "a.docx: a PDF"),
        (
            {"text": "teh", "edits": [{"start": 0, "end": 3, "replacement": "x"}]},
            "not one that was",
        ),
    ],
)
def test_bad_essays_are_refused(address, body, cause):
    reply = api(address, "download", **body)
    assert reply.status == 400
    assert cause in reply.body["error"]


def test_a_download_has_only_the_accepted_edits(address, word_file):
    def download(name, data):
        edits = [{"start": 3, "end": 7, "replacement": "goes"}]
        return api(
            address, "download", name=name, file=base64.b64encode(data).decode(), edits=edits
        )

    text = "We goed to teh café.\r\n"
    reply = download('a"\r\nb.txt', text.encode("cp1252"))
    assert reply.body == text.replace("goed", "goes").encode("cp1252")
    assert reply.headers["Content-Disposition"].endswith("''a%22%0D%0Ab.txt")
    marked = docx.Document(io.BytesIO(download("a.docx", word_file(text.strip())).body))
    assert marked.element.xpath("//w:ins//w:t/text()") == ["goes"]


def test_sizes_are_limited(address):
    assert check(address, text="a" * 200_001).status == 413
    assert api(address, "correct", text="a" * 200_001).status == 413
    assert ask(address, "/v2/check", "", Content_Length=str(17 << 20)).status == 413


def test_other_hosts_and_origins_need_to_be_allowed(address, start_server, by_rules):
    site = "https://school.example"
    assert ask(address, "/", Host="school.example").status == 400
    assert ask(address, "/", Host="[::1]:8081").status == 200
    assert ask(address, "/v2/check", "text=a", Origin=site).status == 403
    assert ask(address, "/v2/check", "text=a", Origin=address).status == 200

    opened = start_server(by_rules, hosts=["school.example"], origins=[f"{site}/"])
    assert ask(opened, "/", Host="School.example:80").status == 200
    assert ask(opened, "/v2/check", "text=a", Origin="null").status == 403
    for reply in (
        ask(opened, "/v2/check", "text=a", Origin=site),
        ask(
            opened,
            "/api/correct",
            method="OPTIONS",
            Origin=site,
            Access_Control_Request_Method="POST",
        ),
    ):
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, site)


def test_text_is_not_logged_even_when_a_request_fails(address, start_server, caplog):
    class Broken:
        def choose(self, sentences):
            raise RuntimeError(sentences)

    caplog.set_level("DEBUG")
    assert ask(address, "/v2/check?text=secret").status == 200
    assert ask(start_server(Corrector(Broken())), "/v2/check?text=secret").status == 500
    ask(address, "/healthcheck")
    assert "secret" not in caplog.text


def test_a_port_in_use_is_explained(address):
    from gec import InputError
    from gec.server.app import listen

    with pytest.raises(InputError, match="try another"):
        listen("127.0.0.1", int(address.rpartition(":")[2]))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_second_ctrl_c_ends_a_busy_server_at_once(start_server):
    program = """
import sys, time, gec.cli, gec.cli.serve
class Slow:
    def correct(self, text):
        if text == "slow":
            print("busy", file=sys.stderr)
            time.sleep(60)
gec.cli.serve.load_corrector = lambda *_, **__: Slow()
import gec.server.service as service
run = service.Service.run
service.Service.run = lambda self, _: run(self, lambda slow: slow.correct("slow"))
gec.cli.main()
"""
    command = [sys.executable, "-c", program, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(server.stderr.readline().split("/")[2])
            connection.request("GET", "/v2/check?text=a")
            assert server.stderr.readline() == "busy\n"
            for _ in range(2):
                server.send_signal(signal.SIGINT)
                time.sleep(0.2)
            assert (server.communicate(timeout=4)[1], server.returncode) == ("", 0)
            connection.close()
        finally:
            server.kill()
