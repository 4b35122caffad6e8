import numpy as np

from decoder import sparse
from decoder.batch import Batch, options_for
from decoder.edits import Edit
from decoder.hashing import word_hashes


def test_an_edit_is_learned_in_the_context_where_it_was_right():
    sentences = [["good", "in", "it"], ["live", "in", "it"]] * 200
    batch = Batch(sentences)
    options = options_for(batch, [[Edit(1, 2, ("at",))]] * len(sentences))
    options.columns["edit"] = word_hashes(["in at"] * len(options))
    attributes = {"word": batch.lower_hashes[batch.tokens]}
    correct = np.arange(len(options)) % 2 == 0

    def scores(template):
        crossed = sparse.cross([template], options, attributes)
        example = sparse.Example(crossed, np.zeros((len(options), 1), np.float32), correct)
        return sparse.sparse_scores(sparse.fit([lambda: example], seed=0)[0], crossed)

    by_word_before = scores("edit word-1")
    assert by_word_before[0] > by_word_before[1] + 0.5
    assert len(set(scores("edit word+0"))) == 1
