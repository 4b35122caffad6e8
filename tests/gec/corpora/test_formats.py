"""The quirks of each format."""

import json

import pytest

from decoder.edits import Edit
from gec.corpora.lang8 import without_markup
from gec.corpora.reading import Cleaning, Corpus, read_pairs
from gec.errors import InputError

EXPERT = Cleaning(crowd=False)


def entry(sentences, corrections, learning="English", native="Japanese", journal="1"):
    return json.dumps([journal, "7", learning, native, sentences, corrections]) + "\n"


def block(source, *edits):
    lines = [f"A {span}|||{kind}|||{new}|||REQUIRED|||-NONE-|||{n}" for span, kind, new, n in edits]
    return "\n".join([f"S {source}", *lines]) + "\n\n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("run[f-blue]s[/f-blue] [赤]fast[/赤]", "runs fast"),
        ("[sline]a[/sline]b[sline]c[/sline]", "b"),
        ("[f-red][sline]a[/f-red][/sline][f-bold][青]b[/青][/f-bold]", "b"),
        ("[sline]a[sline]b[/sline]c[/sline]d", "d"),
        ("[f-red]see [2]", "see [2]"),
        ("[sline]a b", None),
        ("a[/sline] b", None),
        ("a f-red]b", None),
    ],
)
def test_lang8_markup(written, meant):
    assert without_markup(written) == meant


def test_lang8_entries(read):
    dump = (
        entry(["My dog", "He\trun."], [[], ["He runs.", "He ran."]], "Korean, English")
        + entry(["Nobody look at this."], [[]])
        + entry(["It rain."], [["It rains."]], "French")
        + entry(["One.", "Two."], [[]])
        + entry(["It snow."], [["It [sline]snows.", "[sline]It snow.[/sline]"]])
    ).replace("\\t", "\t")
    pairs, report = read(dump)
    assert pairs == [("My dog", "My dog"), ("He run .", "He runs ."), ("He run .", "He ran .")]
    assert report.dropped == dict.fromkeys(
        [
            "entry that nobody corrected",
            "not learning English",
            "broken line",
            "unbalanced markup",
            "empty",
        ],
        1,
    )


def test_lang8_v1_keeps_lines_of_every_width(read):
    pairs, report = read(
        "0\t1\thttp://example.org/1\t0\tMy dog\t\t\n"
        "2\t1\thttp://example.org/1\t1\t`` He run -LRB- fast"
        "\t`` He runs -LRB- fast\t`` He ran -LRB- fast\n"
        "\n0\t2\thttp://example.org/2\t0\tNobody look at this\n"
    )
    assert [target for _, target in pairs] == ["My dog", '" He runs ( fast', '" He ran ( fast']
    assert report.dropped == {"entry that nobody corrected": 1}


def test_clang8_targets_are_joined_to_the_dump(read):
    dump = entry(["My dog", "He run."], [[], ["He ran."]], journal="5")
    pairs, report = read(dump, "5\t7\t1\tTrue\tHe runs.\n6\t7\t0\tFalse\tElsewhere.\n")
    assert pairs == [("He run .", "He runs .")]
    assert report.dropped == {"not in the dump": 1}


def test_m2_offsets_follow_our_tokens(save):
    path = save(
        block(
            "A well-known , “ old ” man go to ice-cream shop",
            ("3 4", "Mec", '"', 0),
            ("7 8", "SVA", "goes", 0),
            ("9 10", "Mec", "ice cream", 0),
        )
    )
    [pair] = read_pairs(path)
    assert pair.edits == (Edit(9, 10, ("goes",)), Edit(12, 13, ()))


def test_m2_annotators_marks_and_overlaps(read):
    marks = [("0 1", kind, "", 0) for kind in ("UNK", "Um", "Cit")]
    edits = [("2 3", "Nn", "cats", 0), ("1 2", "SVA", "has", 0), ("1 3", "Wci", "x", 0)]
    text = block("He have cat", *marks, *edits, ("-1 -1", "noop", "-NONE-", 1))
    pairs, report = read(text + "S Bad\nA one\n\nS Fine\n", cleaning=EXPERT)
    assert [target for _, target in pairs] == ["He has cats", "He have cat", "Fine"]
    assert report.mended == {"overlapping edits left out": 1}
    assert "line 11" in report.broken[0]


@pytest.mark.parametrize(
    ("text", "edits", "targets"),
    [
        ("He wlak home.", [[4, 6, "al"], [6, 7, "ks"]], ["He walks home ."]),
        ("I love it's tail.", [[9, 11, "s"]], ["I love its tail ."]),
        ("It is every day life.", [[11, 12, ""]], ["It is everyday life ."]),
        ("We saw cat.", [[7, 7, "a"]], ["We saw a cat ."]),
        ("We go there.", [[0, 11, None], [3, 5, "went"]], ["We went there ."]),
        ("I ran. Because it rained.", [[5, 14, " because"]], ["I ran because it rained ."]),
        ("I ran. So did he.", [[5, 7, ", "], [7, 9, "so"]], ["I ran , so did he ."]),
        ("Dear Al\nI ran.", [[7, 7, ","]], ["Dear Al ,", "I ran ."]),
        ('I ran. Stop!"', [[7, 7, '"']], ["I ran .", '" Stop ! "']),
        ("1. 🙂 He go.\nB. ", [[8, 10, "goes"]], ["1 . 🙂 He goes .", "B ."]),
    ],
)
def test_character_edits(read, text, edits, targets):
    pairs, _ = read(json.dumps({"text": text, "edits": [[0, edits]]}), cleaning=EXPERT)
    assert [target for _, target in pairs] == targets


def test_nucle(read):
    def mistake(paragraph, start, end, kind, correction):
        return (
            f'<MISTAKE start_par="{paragraph}" start_off="{start}" end_par="{paragraph}" '
            f'end_off="{end}">\n<TYPE>{kind}</TYPE>\n<CORRECTION>{correction}</CORRECTION>\n'
            "<COMMENT>two\nlines</COMMENT>\n</MISTAKE>\n"
        )

    pairs, report = read(
        '<DOC nid="4">\n<TEXT>\n<TITLE>\nOn Tea\n</TITLE>\n<P>\nTea are 1 < 2 & hot.\n'
        '<P>\nIt is the good.\n</P>\n</TEXT>\n<ANNOTATION teacher_id="1">\n'
        + mistake(1, 4, 7, "SVA", "is\nalways")
        + mistake(1, 0, 3, "Um", "")
        + mistake(2, 6, 9, "ArtOrDet", "")
        + mistake(2, 0, 5, "WOinc", "is ... It")
        + mistake(7, 0, 1, "Nn", "x")
        + "</ANNOTATION>\n</DOC>\n",
        cleaning=EXPERT,
    )
    assert [target for _, target in pairs] == [
        "On Tea",
        "Tea is always 1 < 2 & hot .",
        "It is good .",
    ]
    assert "line 38: a <MISTAKE>" in report.broken[0]


@pytest.mark.parametrize(
    ("line", "source", "target"),
    [
        ('Go <prp crr="">to</prp> home.', "Go to home .", "Go home ."),
        ('Sit in<at crr="the"></at>car.', "Sit in car .", "Sit in the car ."),
        ('He <v_tns crr="ran"><v_agr crr="runs">run</v_agr></v_tns>.', "He run .", "He ran ."),
        ('<uk>It <new ch="1" crr="is" com="a > b">am</new> so</uk>.', "It am so .", "It is so ."),
        (
            'I ate <f>udon</f> <aj crr="???">muchly</aj>.',
            "I ate udon muchly .",
            "I ate udon muchly .",
        ),
    ],
)
def test_konan_jiem_tags(read, line, source, target):
    assert read(line)[0] == [(source, target)]


def test_konan_jiem_folders_in_euc_jp(save, tmp_path):
    save('I <v_tns crr="read">reads</v_tns> 「Momo」.\n'.encode("euc-jp"), "kj/1/1/1-1.txt")
    save("I reads it.\n", "kj/1/1/1-1.edc")
    save('No error here.\nA <at crr="">the cat.\n', "kj/2/1/2-1.txt")
    corpus = Corpus(tmp_path / "kj")
    pairs = list(corpus.pairs())
    assert [" ".join(pair.target) for pair in pairs] == ["I read 「 Momo 」 .", "No error here ."]
    assert pairs[0].document != pairs[1].document
    assert "2-1.txt, line 2: <at> is never closed" in corpus.report.broken[0]


def test_a_folder_of_other_files_is_refused(save, tmp_path):
    save("An essay.\n", "essays/1.txt")
    with pytest.raises(InputError, match="name a file"):
        Corpus(tmp_path / "essays")


def test_a_schools_spreadsheet_of_whole_essays(save):
    path = save(
        "Class 4b;;;\n\nEssay ID;Student;Original text;Corrected text;Correction 2\n"
        'e1;Ana;"My Town\n\nIt are small; I say ""hi"". We likes it";'
        '"My Town\n\nIt is small; I say ""hi"". We like it.";\n;;;;\n'
        "e2;Bo;He run.;He runs.;He ran.\n".encode("windows-1252")
    )
    assert [(" ".join(pair.target), pair.document) for pair in read_pairs(path)] == [
        ("My Town", "e1"),
        ('It is small ; I say " hi " .', "e1"),
        ("We like it .", "e1"),
        ("He runs .", "e2"),
        ("He ran .", "e2"),
    ]


def test_an_unquoted_comma_is_not_taken_for_the_next_column(read):
    pairs, report = read("source,target\nYes, he run.,Yes, he runs.\nI is.,I am.\n")
    assert pairs == [("I is .", "I am .")]
    assert "line 2: expected 2 cells, found 4" in report.broken[0]


def test_tab_separated_cells_lose_only_a_spreadsheets_quotes(read):
    lines = [
        'Yes he run\t"Yes, he runs"',
        '"I is"\t"I am"',
        '"Say ""a"""\tSay "b"',
        '"Hi" I say\t"Hi" I said',
    ]
    targets = [target for _, target in read("\n".join(lines))[0]]
    assert targets == ["Yes , he runs", "I am", 'Say " b "', '" Hi " I said']


def test_a_tab_separated_cell_may_have_line_breaks_but_a_lone_quote_joins_no_rows(read):
    lines = [
        "source\ttarget",
        '"He run.\n\nI is."\t"He runs.\n\nI am."',
        'Go he say.\t"Go, he says.',
        'Now!"\tNow."',
        'It rain.\t"It rains.',
    ]
    pairs, report = read("\n".join(lines), cleaning=EXPERT)
    assert pairs[:2] == [("He run .", "He runs ."), ("I is .", "I am .")]
    assert [source for source, _ in pairs[2:]] == ["Go he say .", 'Now ! "', "It rain ."]
    assert not report.broken


def test_json_lines_with_several_or_no_corrections(read):
    rows = [
        {"text": "He run.", "corrections": ["He runs.", "He ran."]},
        {"text": "Hi", "target": None},
    ]
    pairs, report = read("".join(json.dumps(row) + "\n" for row in rows))
    assert [target for _, target in pairs] == ["He runs .", "He ran ."]
    assert report.dropped == {"empty": 1}


def test_parallel_files_may_be_raw_or_tokenised_and_lack_a_reference(read):
    raw, split = "He don't, I think.\nIt rain.\n", "He does n't , I think .\nIt rains .\n\n\n"
    expected = [("He do n't , I think .", "He does n't , I think ."), ("It rain .", "It rains .")]
    assert read(raw, split)[0] == expected
    assert read(split, split, "\nIt rained .\n")[0][1:] == [
        ("It rains .", "It rains ."),
        ("It rains .", "It rained ."),
    ]


def test_a_text_past_the_size_limit_is_a_broken_line(read):
    _, report = read("a " * 60_000 + "\nHe run.", "a\nHe runs.")
    assert report.kept == 1
    assert "limit of 100,000 characters" in report.broken[0]
