"""The table that the tagger and the parser work in: a row of integers for each token.

Row 0 is all zeros and stands for "no token", so any link can be followed without a check. Rows
1 to n are the sentence, and row n + 1 is the root, which the parser meets last.
"""

FIELDS = (
    *("word", "lemma", "forms", "shape", "suffix1", "suffix2", "suffix3", "suffix4", "prefix"),
    *("tag", "group", "previous", "next", "before", "after", "phrase_end"),
    *("verbs_before", "verbs_after"),
    *("head", "label", "below", "left", "left2", "right", "right2"),
    *("left_labels", "right_labels", "marker", "distance"),
)

# What the vocabulary says about the word: the first columns, up to TAG.
WORD = FIELDS.index("word")
LEMMA = FIELDS.index("lemma")
FORMS = FIELDS.index("forms")  # the set of tags that the dictionary allows

# Set by the tagger.
TAG = FIELDS.index("tag")
GROUP = FIELDS.index("group")  # the tag without its inflection
PREVIOUS = FIELDS.index("previous")
NEXT = FIELDS.index("next")
BEFORE = FIELDS.index("before")  # the nearest verb, conjunction or comma on the left
AFTER = FIELDS.index("after")  # and on the right
PHRASE_END = FIELDS.index("phrase_end")  # the likely head of the phrase that starts here
VERBS_BEFORE = FIELDS.index("verbs_before")  # finite verbs, less those of subordinate clauses
VERBS_AFTER = FIELDS.index("verbs_after")

# Set by the parser.
HEAD = FIELDS.index("head")
LABEL = FIELDS.index("label")
BELOW = FIELDS.index("below")  # the next token down the stack
LEFT = FIELDS.index("left")  # the outermost dependent so far on the left
LEFT2 = FIELDS.index("left2")
RIGHT = FIELDS.index("right")
RIGHT2 = FIELDS.index("right2")
LEFT_LABELS = FIELDS.index("left_labels")  # the dependents' labels, as a set of bits
RIGHT_LABELS = FIELDS.index("right_labels")
MARKER = FIELDS.index("marker")  # the word's preposition, subordinator or conjunction
DISTANCE = FIELDS.index("distance")  # from the token that it may be attached to, binned
