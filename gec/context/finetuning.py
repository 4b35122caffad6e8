"""Fine-tuning on learner text: say which options the corrector chose, and still fill slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding

from decoder.batch import Batch, Options, expand
from decoder.lexicon import Lexicon
from decoder.proposer import KINDS
from gec.arrays import Arrays
from gec.context.network import Network
from gec.context.parts import WordParts, edit_rows
from gec.context.pretraining import cloze_loss
from gec.optimizing import optimize

_EDIT_ROWS = 1 << 13
_EDIT_WIDTH = 64
_STYLE_ROWS = 1 << 14
_BATCH_TOKENS = 2048
_MAX_TOKENS = 80
_RATE = 1.5e-3
_EDIT_WEIGHT = 4.0
_DROPOUT = 0.1


class Lesson(NamedTuple):
    """Sentences with their options, which have the columns `screen` and `correct`.

    `wrong` marks the positions that some gold edit touches. Lessons of `style` 0 are corrected
    the way that the model should correct.
    """

    batch: Batch
    options: Options
    wrong: np.ndarray
    style: int


class EditNetwork(Network):
    """The pretrained network, with a second head that matches a slot against an edit."""

    def __init__(self, rows: int, embedding: int, hidden: int, head: int) -> None:
        super().__init__(rows, embedding, hidden, head)
        self.editor = nn.Linear(head, _EDIT_WIDTH, bias=False)
        self.old = nn.Linear(embedding, _EDIT_WIDTH, bias=False)
        self.new = nn.Linear(embedding, _EDIT_WIDTH, bias=False)
        self.edit_table = nn.Parameter(torch.zeros(_EDIT_ROWS, _EDIT_WIDTH))
        self.edit_bias = nn.Parameter(torch.zeros(_EDIT_ROWS))
        self.trust = nn.Parameter(torch.full((len(KINDS),), 0.3))
        self.style_bias = nn.Parameter(torch.zeros(_STYLE_ROWS))
        self.screen_weight = nn.Parameter(torch.tensor(0.7))
        for layer in (self.editor, self.old, self.new):
            layer.weight.data *= 0.3


class _Data:
    """All lessons as one set of arrays, with words numbered by their parts."""

    def __init__(self, lessons: Sequence[Lesson], parts: WordParts) -> None:
        by_lesson = [parts(lesson.batch.words) for lesson in lessons]
        for rows in by_lesson:
            rows[0] = rows[-1]
        classes, numbers = np.unique(np.vstack(by_lesson), axis=0, return_inverse=True)
        self.classes = torch.from_numpy(classes)
        self.begin, self.end, self.nothing = numbers[-3:].tolist()
        pieces = []
        word_origin = origin = 0
        for (batch, options, wrong, style), rows in zip(lessons, by_lesson, strict=True):
            own = numbers[word_origin : word_origin + len(rows)].astype(np.int32)
            columns = options.columns
            pieces.append(
                (
                    own[batch.tokens],
                    wrong,
                    np.column_stack([batch.starts, batch.ends]) + origin,
                    np.column_stack([options.start, options.end]).astype(np.int32) + origin,
                    own[np.hstack([batch.phrases(options.start, options.end), options.target])],
                    np.column_stack(
                        [
                            edit_rows(options, _EDIT_ROWS),
                            (columns["kind"] + len(KINDS) * style) % _STYLE_ROWS,
                            (columns["group"] + 7919 * style) % _STYLE_ROWS,
                            columns["kind"],
                        ]
                    ).astype(np.int32),
                    options.matrix(["screen", "correct"]),
                )
            )
            word_origin, origin = word_origin + len(rows), origin + len(batch.tokens)
        joined = map(np.concatenate, zip(*pieces, strict=True))
        self.tokens, self.wrong, self.sentences = (next(joined) for _ in range(3))
        self.spans, self.phrases, self.rows, self.values = joined
        self.option_bounds = self.spans[:, 0].searchsorted(self.sentences + np.array([0, 1]))

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        """The sentences in shuffled groups of one length."""
        lengths = np.diff(self.sentences)[:, 0]
        groups: list[np.ndarray] = []
        for length in range(2, _MAX_TOKENS + 1):
            same = random.permutation(np.flatnonzero(lengths == length))
            if len(same):
                groups += np.array_split(same, -(-len(same) * length // _BATCH_TOKENS))
        return [groups[i] for i in random.permutation(len(groups))]


def fine_tune(
    pretrained: Arrays, lessons: Sequence[Lesson], lexicon: Lexicon, *, epochs: int, seed: int
) -> dict[str, np.ndarray]:
    """Go on training from the weights of pretraining, or of an earlier call."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    random = np.random.default_rng(seed)
    head, hidden = pretrained["left.weight"].shape
    rows, width = pretrained["table"].shape
    network = EditNetwork(rows, width, hidden, head)
    network.load_state_dict({k: torch.tensor(v) for k, v in pretrained.items()}, strict=False)
    data = _Data(lessons, WordParts(lexicon, len(network.table)))
    batches = [batch for _ in range(epochs) for batch in data.batches(random)]
    counts = np.bincount(data.tokens, minlength=len(data.classes)) + 0.1
    expected = counts * _BATCH_TOKENS / len(data.tokens)
    log_drawn = torch.tensor(np.log(-np.expm1(-expected))).float()
    optimize(
        network,
        batches,
        lambda sentences: _loss(network, data, sentences, log_drawn),
        rate=_RATE,
        step_name="Fine-tuning the context model",
    )
    return {name: weight.numpy() for name, weight in network.state_dict().items()}


def _loss(network: EditNetwork, data: _Data, sentences: np.ndarray, log_drawn: Tensor) -> Tensor:
    first, last = data.sentences[sentences].T
    positions = first + np.arange(-1, last[0] - first[0] + 1)[:, None]
    tokens = data.tokens[positions]
    tokens[0], tokens[-1] = data.begin, data.end
    owner, options = expand(*data.option_bounds[sentences].T)
    phrases = data.phrases[options]

    # The words of the sentences come first: they are the choices when filling a slot.
    choices = np.unique(np.append(tokens, data.nothing))
    present = np.append(choices, np.setdiff1d(phrases, choices))
    number = np.zeros(len(data.classes), np.int64)
    number[present] = np.arange(len(present))
    vectors, bias = network.embed(data.classes[present])
    numbers = torch.from_numpy(number[tokens])
    left, right = network.read(nn.functional.dropout(embedding(numbers, vectors), _DROPOUT))
    loss = cloze_loss(
        network,
        left,
        right,
        vectors[: len(choices)],
        bias[: len(choices)] - log_drawn[choices],
        numbers,
        int(number[data.nothing]),
        torch.from_numpy(~data.wrong[positions[1:]]),
    )

    gaps = (data.spans[options] - first[owner, None]) * len(sentences) + owner[:, None]
    spans, span = map(torch.from_numpy, np.unique(gaps @ [1 << 32, 1], return_inverse=True))
    slots = embedding(spans >> 32, left.flatten(0, 1))
    slots = (slots + embedding(spans & (1 << 32) - 1, right.flatten(0, 1))).relu()
    shares = (phrases != data.nothing).reshape(-1, phrases.shape[1] // 2)
    shares[:, 0] = True
    both = nn.functional.embedding_bag(
        torch.from_numpy(number[phrases].reshape(shares.shape)),
        torch.cat([vectors, bias[:, None]], 1),
        mode="sum",
        per_sample_weights=torch.tensor(shares / shares.sum(1, keepdims=True)).float(),
    )
    old, new = both.view(len(options), 2, both.shape[1]).unbind(1)
    change = new - old
    cloze = (embedding(span, network.filler(slots)) * change[:, :-1]).sum(1) + change[:, -1]
    rows = torch.from_numpy(data.rows[options]).long()
    edits = embedding(rows[:, :2], network.edit_table).sum(1)
    edits = edits + network.old(old[:, :-1]) + network.new(new[:, :-1])
    screen, correct = torch.from_numpy(data.values[options]).unbind(1)
    logits = (
        (embedding(span, network.editor(slots)) * edits).sum(1)
        + network.edit_bias[rows[:, :2]].sum(1)
        + network.trust[rows[:, 4]] * cloze
        + 10 * network.style_bias[rows[:, 2:4]].sum(1)
        + network.screen_weight * screen
    )
    edit_loss = binary_cross_entropy_with_logits(logits, correct, reduction="sum") / tokens.size
    return (loss + _EDIT_WEIGHT * edit_loss) * min(1.0, tokens.size / _BATCH_TOKENS)
