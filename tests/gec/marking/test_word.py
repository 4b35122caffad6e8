import io
import random
import shutil
import subprocess
import zipfile
from itertools import pairwise

import docx
import pytest
from docx.oxml.ns import qn

from gec import InputError
from gec.documents.document import correct_documents
from gec.documents.opening import Opener

EARLIER = 'w:author="Teacher" w:date="2020-01-01T00:00:00Z"'
PIXEL = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def mark(corrector, data, hints=False):
    """The marked file, and the text that `gec correct` prints."""
    document, sections = next(correct_documents(corrector, [Opener().open("a.docx", data)]))
    (section,) = sections
    return b"".join(document.saved([section], hints=hints)), section.correction.text


def body(data):
    return docx.Document(io.BytesIO(data)).element.body


def letters(data, without):
    """Each character with its formatting and wrappers, once our `w:ins` or `w:del` are undone."""
    found = []
    for text in body(data).iter(qn("w:t"), qn("w:delText")):
        wrappers = [(a.tag, a.get(qn("w:author"))) for a in text.iterancestors()]
        if (qn(without), "gec") not in wrappers:
            style = [e.tag for e in text.getparent().iterfind(f"{qn('w:rPr')}/*")]
            found += [(c, style, [w for w in wrappers if w[1] != "gec"]) for c in text.text or ""]
    return found


def accepted(data):
    return next(Opener().open("a.docx", data).parts()).source


def comments(data):
    return [comment.text for comment in docx.Document(io.BytesIO(data)).comments]


def test_rejecting_gives_the_original_and_accepting_the_correction(by_rules, word_file):
    draw = random.Random(0)
    wrappers = ["{}"] * 3 + [
        '<w:hyperlink w:anchor="top">{}</w:hyperlink>',
        f'<w:ins w:id="ID" {EARLIER}>{{}}</w:ins>',
        f'<w:del w:id="ID" {EARLIER}><w:r><w:delText>teh old</w:delText></w:r></w:del>{{}}',
        '<w:proofErr w:type="spellStart"/>{}',
        "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
    ]
    styles = ["", "<w:b/>", "<w:i/>", f'<w:rPrChange w:id="ID" {EARLIER}><w:rPr/></w:rPrChange>']
    text = "However we goed to teh 🙂 shop with umbrella, and it really goed well."
    paragraphs = []
    for _ in range(120):
        cuts = [0, *sorted(draw.sample(range(len(text)), draw.randrange(12))), len(text)]
        runs = (run(text[a:b], draw.choice(styles)) for a, b in pairwise(cuts))
        paragraphs.append(f"<w:p>{''.join(draw.choice(wrappers).format(r) for r in runs)}</w:p>")
    first, *rest = "".join(paragraphs).split("ID")
    original = word_file(xml=first + "".join(f"{n}{part}" for n, part in enumerate(rest)))

    marked, corrected = mark(by_rules, original)
    assert (
        corrected == "However, we went to the 🙂 shop with an umbrella, and it went well.\n" * 120
    )
    assert accepted(marked) == corrected
    assert letters(marked, without="w:ins") == letters(original, without="w:ins")
    tree = body(marked)
    assert not tree.xpath("//w:ins//w:ins | //w:ins[not(*)]")
    ids = tree.xpath("//w:ins/@w:id | //w:del/@w:id | //w:rPrChange/@w:id")
    assert len(ids) == len(set(ids))
    places = [tree.xpath(f"//w:comment{n}/@w:id") for n in ("RangeStart", "RangeEnd", "Reference")]
    assert sorted(places[0]) == sorted(places[1]) == sorted(places[2])
    assert len(places[0]) == len(comments(marked)) == 5 * 120

    hinted, _ = mark(by_rules, original, hints=True)
    assert letters(hinted, without="w:del") == letters(original, without="w:del")


def test_tables_pictures_and_comments_survive(by_rules):
    document = docx.Document()
    paragraph = document.add_paragraph("We ")
    bold = paragraph.add_run("goed\tto teh")
    bold.bold = True
    bold.add_picture(io.BytesIO(PIXEL))
    document.add_comment(bold, "Good start", author="Teacher")
    document.add_table(1, 2).cell(0, 1).text = "On teh mat"
    document.save(stream := io.BytesIO())

    marked, corrected = mark(by_rules, stream.getvalue())
    assert corrected == accepted(marked) == "We went\tto the\n\nOn the mat\n"
    reopened = docx.Document(io.BytesIO(marked))
    assert len(reopened.inline_shapes) == len(reopened.tables) == 1
    assert zipfile.ZipFile(io.BytesIO(marked)).read("word/media/image1.gif") == PIXEL
    assert body(marked).xpath("//w:ins/w:r[w:rPr/w:b]/w:t/text()") == ["went", "the"]
    assert not body(marked).xpath("//w:del//w:drawing | //w:del//w:tab")
    assert "Good start" in comments(marked)
    assert 'Spelling. Check the spelling: write "the", not "teh". Less likely: "ten".' in comments(
        marked
    )
    assert mark(by_rules, marked)[0] == marked


def test_fields_formulas_and_hidden_text_are_left_alone(by_rules, word_file):
    begin, result, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    data = word_file(
        xml=f"<w:p>{begin}<w:r><w:instrText>TOC</w:instrText></w:r>{result}{run('teh one')}</w:p>"
        f"<w:p>{run('teh two')}{end}{run(' and teh three ')}{run('teh', '<w:vanish/>')}"
        "<m:oMath><m:r><m:t>teh</m:t></m:r></m:oMath></w:p>"
    )
    assert mark(by_rules, data)[1] == "teh one\nteh two and the three teh\n"


def test_hints_withhold_the_answers(by_rules, word_file):
    marked, _ = mark(by_rules, word_file("We goed with umbrella."), hints=True)
    assert sorted(comments(marked)) == [
        "Article or determiner: something is missing",
        "Irregular verb",
    ]
    commented = body(marked).xpath("//w:commentRangeStart/following-sibling::*[1]/w:t/text()")
    assert commented == ["goed", "umbrella"]
    assert accepted(marked) == "We goed with umbrella.\n"


def test_text_in_a_text_box_is_mentioned(word_file):
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('teh')}</w:p></w:txbxContent></w:pict></w:r>"
    assert "text boxes" in Opener().open("a.docx", word_file(xml=f"<w:p>{box}</w:p>")).warnings[0]


def test_an_archive_that_unpacks_too_far_is_refused_by_name(word_file):
    stream = io.BytesIO(word_file("Fine."))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/big.xml", bytes(31 << 20))
    with pytest.raises(InputError, match=r"big\.docx: it unpacks past the limit"):
        Opener().open("big.docx", stream.getvalue())


def test_a_damaged_file_is_read_rightly_or_refused_by_name(word_file):
    data = word_file("Fine.")
    draw = random.Random(0)
    members = zipfile.ZipFile(io.BytesIO(data))
    damaged = [data[:size] for size in (0, 3, 4, 1000, len(data) - 30)]
    for position in draw.sample(range(len(data) - 1500, len(data)), 12):
        damaged.append(data[:position] + b"\xff\xff" + data[position + 2 :])
    for name in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
        for content in (b"<a/>", b"<a"):
            with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
                for other in members.namelist():
                    archive.writestr(other, content if other == name else members.read(other))
            damaged.append(stream.getvalue())
    for sample in damaged:
        try:
            assert accepted(sample) == "Fine.\n"
        except InputError as error:
            assert str(error).startswith("a.docx: ")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice (soffice)")
def test_libreoffice_sees_the_changes_and_comments(by_rules, word_file, tmp_path):
    marked = tmp_path / "marked.docx"
    marked.write_bytes(mark(by_rules, word_file("We goed home with umbrella."))[0])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "fodt",
        "--outdir",
        tmp_path,
        marked,
    ]
    subprocess.run(command, check=True, capture_output=True)
    opened = (tmp_path / "marked.fodt").read_text("utf-8")
    counts = [
        opened.count(f"<{tag}") for tag in ("text:deletion", "text:insertion", "office:annotation ")
    ]
    assert counts == [1, 2, 2]
