import json

import pytest

from gec.corpora.reading import Cleaning, Report, read_pairs
from gec.errors import InputError

SOURCE = "My brother walk to the old school every day."
FIXED = "My brother walks to the old school every day."


def dump(source, *corrections, native="Japanese"):
    return json.dumps(["1", "2", "English", native, [source], [list(corrections)]]) + "\n"


@pytest.mark.parametrize(
    "written",
    [
        f"{FIXED} (third person)",
        f"{FIXED[:-1]} (third person).",
        f"{FIXED} You need an s here. Good luck!",
        f"{FIXED} 三人称です",
        f"{FIXED}（三人称）",
        f"{FIXED} <- agreement",
        f"{FIXED} OR My brother goes there on foot.",
        f"{FIXED} / My brother goes there on foot.",
    ],
)
def test_comments_are_taken_off(read, written):
    pairs, report = read(dump(SOURCE, written))
    assert pairs == read(dump(SOURCE, FIXED))[0]
    assert report.mended == {"comments removed": 1}


@pytest.mark.parametrize("written", ["OK", "Perfect!", "This sentence is correct.", "○"])
def test_approval_means_unchanged(read, written):
    [(source, target)], _ = read(dump(FIXED, written))
    assert source == target


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("I was tired , i went home early .", "I was tired . I went home early ."),
        ("He live in Oslo ( Norway ) .", "He lives in Oslo ( Norway ) ."),
        ("It is god .", "It is good ."),
        ("Grate !", "Great !"),
        ("Do you want tea and milk ?", "Do you want tea or milk ?"),
        ("He said stop it", 'He said , " stop it . "'),
        ("Helo", "Hello"),
    ],
)
def test_real_corrections_are_not_mistaken_for_dirt(read, source, target):
    assert read(f"{source}\t{target}\n")[0] == [(source, target)]


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("Each morning he makes his way there on foot.", "rewritten"),
        ("Mi hermano va a la escuela todos los días.", "not English"),
        ("brother walks to the old school", "fragment"),
        ("...walks to...", "fragment"),
        ("My brother walks/goes to the old school every day.", "alternatives offered"),
        ("My brother walks or goes to the old school every day.", "alternatives offered"),
        ("My brother walks (goes) to the old school every day.", "alternatives offered"),
        (FIXED.replace(" ", "  "), "duplicate"),
    ],
)
def test_dirt_is_dropped_by_reason_unless_the_crowd_filters_are_off(read, written, reason):
    content = dump(SOURCE, FIXED, written)
    assert read(content)[1].dropped == {reason: 1}
    assert read(content, cleaning=Cleaning(crowd=False))[1].kept == 2


def test_limits(read):
    content = dump(SOURCE, SOURCE, FIXED, "Each morning he makes his way there on foot.")

    def dropped(**settings):
        return read(content, cleaning=Cleaning(**settings))[1].dropped

    assert dropped(max_distance=1) == {}
    assert dropped(max_distance=1, max_corrections=1) == {"further correction": 2}
    assert dropped(max_distance=1, keep_unchanged=False) == {"unchanged": 1}
    assert dropped(max_tokens=5) == {"too long": 3}


def test_native_languages(read):
    natives = ["Traditional Chinese", "Portuguese(Brazil)", "Japanese", ""]
    content = "".join(dump(f"I has {n}.", f"I have {n}.", native=x) for n, x in enumerate(natives))
    pairs, report = read(content, cleaning=Cleaning(native_languages=("chinese", "Portuguese")))
    assert [source for source, _ in pairs] == ["I has 0 .", "I has 1 ."]
    assert report.dropped == {"other native language": 2}


@pytest.mark.parametrize(
    "settings", [{"max_tokens": 0}, {"max_distance": 5}, {"max_corrections": 0}]
)
def test_senseless_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Cleaning(**settings)


def test_the_crowd_filters_spare_professional_corrections(corpora):
    report = Report()
    kept = sum(1 for _ in read_pairs(corpora / "fce/m2/fce.dev.rebuilt.m2", report=report))
    harmed = (
        report.dropped.total() - report.dropped["duplicate"] + report.mended["comments removed"]
    )
    assert harmed < 0.01 * kept
