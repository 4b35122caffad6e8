"""A corrector with a few fixed rules, so that these tests do not depend on a trained model."""

import io
import sys
import threading
from types import SimpleNamespace

import pytest

from decoder.edits import Edit
from gec import cli
from gec.choosing import Choice
from gec.corrector import Corrector
from gec.parallel import Workers
from gec.selection import Selection

# A word: the offsets of the edit's ends from it, the replacement, the type, and any alternatives.
RULES = {
    "teh": (0, 1, "the", "R:SPELL", "ten"),
    "zorblet": (0, 1, "sorbet", "R:SPELL"),
    "goed": (0, 1, "went", "R:VERB:INFL", "goes", ""),
    "umbrella": (0, 0, "an", "M:DET"),
    "However": (1, 1, ",", "M:PUNCT"),
    "really": (0, 1, "", "U:ADV"),
    "sum": (0, 1, "=1+1", "R:OTHER"),
}


class RuleChooser:
    is_slow = False

    def __init__(self):
        self.pipeline = self
        self.batches = 0

    def choose(self, sentences, opens):
        self.batches += 1
        return [[_choice(n, w) for n, w in enumerate(tokens) if w in RULES] for tokens in sentences]

    def error_types(self, edited):
        types = {tuple(rule[2].split()): rule[3] for rule in RULES.values()}
        return [[types[edit.replacement] for edit in edits] for _, edits in edited]


def _choice(position, word):
    start, end, new, _, *others = RULES[word]
    edit = Edit(position + start, position + end, tuple(new.split()))
    return Choice(edit, 0.75, tuple(tuple(other.split()) for other in others))


@pytest.fixture
def chooser():
    return RuleChooser()


@pytest.fixture(scope="session")
def by_rules():
    return Corrector(RuleChooser())


@pytest.fixture(scope="session")
def by_model():
    return Corrector.load()


@pytest.fixture
def correct(chooser, monkeypatch, capfdbinary, caplog, tmp_path):
    """Run `gec correct` in this process and in an empty folder."""

    def load(model, words, only, skip, **settings):
        return Corrector(chooser, Workers(1), Selection(words, only, skip))

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["gec", "correct", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        caplog.clear()
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(status=exit.value.code, out=out, err=err.decode() + caplog.text)

    monkeypatch.setattr("gec.cli.correct.load_corrector", load)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return run


@pytest.fixture(scope="session")
def word_file():
    """Make a Word file from the XML of its body, or from plain paragraphs."""
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    def make(*paragraphs, xml=""):
        document = docx.Document()
        for text in paragraphs:
            document.add_paragraph(text)
        for element in parse_xml(f"<w:body {nsdecls('w', 'm', 'r')}>{xml}</w:body>"):
            document.element.body[-1].addprevious(element)
        stream = io.BytesIO()
        document.save(stream)
        return stream.getvalue()

    return make


@pytest.fixture(scope="session")
def start_server():
    """Serve a corrector on a free loopback port until the tests end. Return its address."""
    for module in ("fastapi", "uvicorn"):
        pytest.importorskip(module, reason="needs the server extra")
    from gec.server.app import create_app, create_server, listen

    running = []

    def start(corrector, **settings):
        listener = listen("127.0.0.1", 0)
        server = create_server(create_app(corrector, **settings))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        running.append((server, thread))
        return address

    yield start
    for server, _ in running:
        server.should_exit = True
    for _, thread in running:
        thread.join()


@pytest.fixture(scope="session")
def address(start_server, by_rules):
    return start_server(by_rules)
