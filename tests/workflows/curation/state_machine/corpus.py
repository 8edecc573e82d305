"""The small corpus that the machine works on, and what a curator can do to each mention."""

import re
from dataclasses import replace

from core.corpus.documents import Collection, Relation
from core.corpus.mentions import read_mentions
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.helpers.decisions import store_found
from tests.support.inputs import ADA, marked_up
from workflows.corpora.import_corpus import import_corpus
from workflows.models.import_predictions import import_predictions
from workflows.vocabularies.vocabularies import import_vocabulary
from workflows.workspace.workspace import Workspace

FEVER, RASH, RENAL, HEPATIC = "X:1", "X:2", "X:3", "X:4"
TEXTS = {
    "1": "High [fever|X:1] now, and [renal and hepatic failure|X:3|X:4] today. Cough.",
    "2": "Mild [fever|X:2] then, later [fever] again. Cough.",
    "3": "Cough, fever and dry cough; then fever, dry cough. Coughs.",
}
RAW = "3"
"""It came without annotations, and a detector has searched it."""
_FOUND = "Cough, [fever] and dry [cough]; then [fever], dry cough. Coughs."
_PREDICTED = {
    "1": "High [fever|X:1] now, and [renal and hepatic failure|X:3|X:4] today. Cough.",
    "2": "Mild [fever|X:1] then, later [fever|X:1] again. Cough.",
}
_VOCABULARY = "id\tname\nX:1\tFever\nX:2\tRash\nX:3\tRenal failure\nX:4\tHepatic failure\n"
_RELATION = Relation("R1", {"type": "causes", "entity1": FEVER, "entity2": RENAL, "novel": "No"})
"""Document 1 has it."""
PLAIN = {name: marked_up(text).passages[0].text for name, text in TEXTS.items()}
IMPORTED = [
    (name, mention) for name in TEXTS for mention in read_mentions(marked_up(TEXTS[name])).mentions
]
FOUND = [(RAW, mention) for mention in read_mentions(marked_up(_FOUND)).mentions]
SPLIT = ((((20, 25), (38, 45)), (RENAL,)), (((30, 45),), (HEPATIC,)))
"""The composite's parts."""


def starts(document, start):
    """Return where a mention may begin: as imported, or a word earlier."""
    return start, PLAIN[document].rfind(" ", 0, start - 1) + 1


def ends(document, start, end):
    """Return where a mention may end: as imported, a word later, or before its last word."""
    text = PLAIN[document]
    later = min(at for sign in " ,." if (at := text.find(sign, end + 1)) > 0)
    return end, later, max(text.rfind(" ", start, end), 0) or end


def unmarked_words(document, longer):
    """Return a word that is no mention or, if `longer`, a phrase that holds a found one."""
    words = "dry cough" if longer and document == RAW else "Cough"
    start = PLAIN[document].index(words)
    return start, start + len(words)


def places_of(words):
    """List each document's places that have the words, in any case, singular or plural."""
    return [
        (name, *match.span())
        for name, text in PLAIN.items()
        for match in re.finditer(rf"(?i)\b{words.removesuffix('s')}s?\b", text)
    ]


def make_workspace(folder):
    """Make a workspace with the vocabulary v, the corpus c, and an active model."""
    workspace = Workspace(folder / "workspace", "")
    (folder / "v.tsv").write_text(_VOCABULARY)
    import_vocabulary(workspace, ADA, [folder / "v.tsv"], "v", ["Disease", "Chemical"])
    for name, texts in (("c.json", TEXTS), ("predicted.json", _PREDICTED)):
        documents = [marked_up(text, document) for document, text in texts.items()]
        documents[0] = replace(documents[0], relations=(_RELATION,))
        write_corpus_file(folder / name, Collection(), documents)
    import_corpus(workspace, ADA, [(folder / "c.json", None)], "c")
    store_found(workspace, {RAW: _FOUND})
    import_predictions(workspace, ADA, "c", folder / "predicted.json", "other", activate=True)
    return workspace
