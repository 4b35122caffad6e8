"""A model's decoder as the files that Moses reads."""

from collections.abc import Iterable
from pathlib import Path

from decoder import moses
from decoder.phrase_table import PhraseTable
from decoder.strings import unpack_weights
from gec import progress
from gec.errors import InputError
from gec.model import Model
from gec.pipeline import Pipeline
from gec.saving import replacing, writing_text
from lm.arpa_writer import arpa_text

TABLE, ARPA, TUNED, STANDALONE = "phrase-table", "lm.arpa", "moses.ini", "standalone.ini"

LEFT_OUT = (
    "the reranker and its judge, the spelling, inflection, case and spacing generators, sparse and "
    "neural features, the learner language model, and the protection of names and addresses"
)


def export_moses(model: Model, folder: Path) -> None:
    """Write the files into a new or empty folder, all of them or none."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: it exists and is not an empty folder; choose another name")
    pipeline, main = Pipeline(model), model.lms["main"]
    vocabulary = list(map(pipeline.lexicon.usual_case, pipeline.lexicon.words))
    lines = moses.phrase_table_lines(PhraseTable(model.parts["table"]), vocabulary)
    words = list(map(moses.escape, main.words()))
    notes = [model.info.get("terms", ""), f"Not exported: {LEFT_OUT}."]
    header = [f"# {line}\n" for note in notes for line in note.splitlines()]
    files: dict[str, Iterable[str]] = {
        TABLE: (f"{line}\n" for line in lines),
        ARPA: arpa_text(main.tables, main.counts, words, progress.report),
    }
    for name, weights in {TUNED: pipeline.weights, STANDALONE: standalone_weights(model)}.items():
        files[name] = [*header, moses.configuration(weights, TABLE, ARPA, main.order)]
    with replacing(folder) as spare:
        spare.mkdir()
        for name, text in files.items():
            with writing_text(spare / name) as stream:
                stream.writelines(text)


def standalone_weights(model: Model) -> dict[str, float]:
    """Weights that need no sparse or neural feature: the screen's, on the main language model."""
    weights = unpack_weights(model.parts["screen"])
    weights["edits"] += float(model.parts["screen"]["bias"][0])
    weights["lm"] = weights.pop("learner_lm")
    return weights
