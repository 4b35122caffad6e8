import itertools
import json
import random
from html.parser import HTMLParser

import pytest

from gec.analysis.oracle import Oracle
from gec.metrics.scores import Counts, SentenceScore
from rerank.moses import format_entry

GOLD = """\
S She have two cat .
A 1 2|||R:VERB:SVA|||has|||REQUIRED|||-NONE-|||0
A 3 4|||R:NOUN:NUM|||cats|||REQUIRED|||-NONE-|||0

S Type a ||| b .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

S The <script> tag go in <b> head .
A 3 4|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0
A 5 5|||M:DET|||<i>|||REQUIRED|||-NONE-|||0

"""
LISTS = [
    ["She has two cat .", "She have two cat .", "She has two cats ."],
    ["Type the ||| b .", "Type a ||| b ."],
    ["The <script> tag go in <b> head .", "The <script> tag goes in <b> head ."],
]


@pytest.fixture
def analyze(run_gec, tmp_path):
    lines = [
        format_entry(n, text.split(), {}, 0) for n, texts in enumerate(LISTS) for text in texts
    ]
    (tmp_path / "gold.m2").write_text(GOLD)
    (tmp_path / "lists").write_text("\n".join(lines))
    (tmp_path / "cut").write_text("\n".join(lines[:4]))
    (tmp_path / "chosen").write_text("\n".join([LISTS[0][2], LISTS[1][1], LISTS[2][0]]))
    return lambda line: run_gec("analyze", "gold.m2", *line.split(), cwd=tmp_path)


@pytest.mark.parametrize("beta", [0.5, 1, 2])
def test_the_oracle_equals_brute_force(beta):
    rng = random.Random(0)

    def scores():
        counts = [Counts(*rng.choices(range(3), k=3)) for _ in range(rng.randint(1, 2))]
        return [SentenceScore(n, c, (), ()) for n, c in enumerate(counts)]

    def best(lists):
        options = [[s.counts for scores in hypotheses for s in scores] for hypotheses in lists]
        return max(Counts.total(choice).f(beta) for choice in itertools.product(*options))

    for _ in range(300):
        judged = [[scores() for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 3))]
        n = rng.randint(1, 3)
        ranks, f = Oracle(judged, beta).best(n)
        assert f == pytest.approx(best([hypotheses[:n] for hypotheses in judged]))
        assert f == pytest.approx(best([[h[rank]] for h, rank in zip(judged, ranks, strict=True)]))


def test_the_study_of_moses_lists(analyze):
    report = json.loads(analyze("--nbest lists --reranked chosen --json").stdout)
    totals = {name: (s["tp"], s["fp"], s["fn"]) for name, s in report["systems"].items()}
    assert totals == {"first": (1, 1, 3), "reranker": (2, 0, 2), "oracle": (3, 0, 1)}
    assert report["oracle_ranks"] == [0, 2, 1]
    assert report["oracle_f"] == pytest.approx([1.25 / 3, 2.5 / 3, 3.75 / 4])
    assert report["errors"] == {"fixed": 2, "listed": 1, "unlisted": 1}
    assert report["errors_by_type"]["R:VERB:SVA"] == {"fixed": 1, "listed": 1, "unlisted": 0}
    (missed,) = report["better_not_picked"]
    assert (missed["sentence"], missed["picked"]["rank"], missed["better"]["rank"]) == (3, 1, 2)
    assert [item["sentence"] for item in report["not_listed"]] == [3]


def test_without_a_reranker_the_first_choice_is_the_pick(analyze):
    printed = analyze("--nbest lists -n 2 --metric kj").stdout
    assert "Reranker" not in printed
    assert "listed and not picked: 2" in printed
    assert "'cat' -> 'cats' (R:NOUN:NUM)" in printed


def test_the_page_stands_alone_and_text_stays_text(analyze, tmp_path):
    assert analyze("--nbest lists --reranked chosen --html page.html").returncode == 0
    tags, attributes, text = [], set(), []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append(tag)
            attributes.update(dict(attrs))

        def handle_data(self, data):
            text.append(data)

    Page().feed((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert not {"script", "i", "link"} & set(tags)
    assert not {"src", "href"} & attributes
    assert (tags.count("svg"), tags.count("rect")) == (2, 3)
    assert LISTS[2][0] in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--nbest cut", "has 2 lists, but the gold has 3"),
        ("--nbest chosen", "chosen, line 1: expected"),
        ("--reranked chosen", "give --nbest"),
        ("--nbest lists --html gold.m2", "overwrite an input"),
    ],
)
def test_bad_input(analyze, tmp_path, line, message):
    result = analyze(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert (tmp_path / "gold.m2").read_text() == GOLD


def test_our_model_agrees_with_its_own_lists_and_output(analyze, run_gec, tmp_path):
    sources = "".join(f"{line[2:]}\n" for line in GOLD.splitlines() if line.startswith("S "))
    for name, command in (("lists", "nbest"), ("chosen", "correct")):
        printed = run_gec(command, "--tokenized", stdin=sources).stdout
        (tmp_path / name).write_text(printed, encoding="utf-8")
    report = json.loads(analyze("--json").stdout)
    assert report == json.loads(analyze("--nbest lists --reranked chosen --json").stdout)
    assert report["systems"]["oracle"]["tp"] > 0
