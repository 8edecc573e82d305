"""Links the mentions of a file that isn't in the workspace."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.documents import Annotation, Document
from core.formats.corpus_files import CorpusFile, CorpusFormat, output_format, write_corpus_file
from core.linking.interface import Prediction, predicted_link
from core.mentions import (
    DEFAULT_ID_INFON,
    ROLE_INFON,
    AnnotatedText,
    Mention,
    find_id_infon,
    read_mentions,
)
from core.progress import Progress, silent
from core.relabelling import with_link
from core.text.abbreviations import mention_keys
from db.corpora import Corpus
from db.rows import chunked
from workflows.concepts import describe_concepts
from workflows.corpora import corpus_vocabularies, unserved_types
from workflows.models import active_model, load_linker, model_name
from workflows.predict import DecisionLayer, with_decision
from workflows.vocabularies import open_lexicon
from workflows.workspace import Workspace

_DOCUMENTS_PER_BATCH = 50


@dataclass(slots=True)
class LinkReport:
    model: str
    documents: int = 0
    mentions: int = 0
    warnings: list[str] = field(default_factory=list)


def link_file(
    workspace: Workspace, corpus: Corpus, path: Path, out: Path, progress: Progress = silent
) -> LinkReport:
    with_confidence = output_format(out) is not CorpusFormat.PUBTATOR
    file = CorpusFile(path)
    # The whole file is read first, so that a broken one fails before any linking.
    content = [_without_listed_parts(each) for each in file.documents()]
    annotated = [read_mentions(each) for each in content]
    types = {mention.type for each in annotated for mention in each.mentions}
    chosen = corpus_vocabularies(workspace, corpus, types)
    model = active_model(workspace, corpus)
    linker = load_linker(workspace, model, open_lexicon(workspace, chosen))
    report = LinkReport(model_name(corpus.active_model), warnings=list(file.source.warnings))
    if model is None:
        report.warnings.append(f"{corpus.name} has no active model, so only names were matched.")
    if not types:
        report.warnings.append(f"{file.source.name} has no mentions to link.")
    if unserved := unserved_types(types, chosen):
        report.warnings.append(f"No vocabulary serves the type(s) {', '.join(unserved)}.")

    def predictions(texts: list[AnnotatedText]) -> list[dict[int | None, Prediction]]:
        keys = [mention_keys(each) for each in texts]
        with workspace.database.read() as connection:
            wanted = {key for own in keys for key in own}
            layer = DecisionLayer(
                workspace, connection, corpus, model, wanted, from_test_split=False
            )
        return [
            {
                mention.annotation: with_decision(prediction, layer.find(mention.type, key, None))
                for mention, key, prediction in zip(text.mentions, own_keys, own, strict=True)
            }
            for text, own_keys, own in zip(texts, keys, linker.predict(texts), strict=True)
        ]

    def linked() -> Iterator[Document]:
        for batch in chunked(zip(content, annotated, strict=True), _DOCUMENTS_PER_BATCH):
            progress(report.documents / len(content), f"Linking {file.source.name}")
            texts = [text for _, text in batch]
            # Parts are linked apart, so that they give away nothing about their composites.
            pairs = zip(
                predictions(texts), predictions([_parts_only(t) for t in texts]), strict=True
            )
            by_document = [wholes | parts for wholes, parts in pairs]
            ids = {c for own in by_document for each in own.values() for c in predicted_link(each)}
            spellings = {
                key: c.spelling for key, c in describe_concepts(workspace, chosen, ids).items()
            }
            for (document, _), own in zip(batch, by_document, strict=True):
                report.documents += 1
                report.mentions += len(own)
                yield _with_predictions(
                    document, own, spellings, report.model if with_confidence else None
                )

    report.warnings += write_corpus_file(out, file.collection, linked())
    return report


def _without_listed_parts(document: Document) -> Document:
    """PubTator's seventh column belongs to the ids that are being replaced."""
    annotations = [annotation for _, annotation in document.all_annotations()]

    def change(position: int, annotation: Annotation) -> list[Annotation]:
        if position + 1 < len(annotations) and annotations[position + 1].listed:
            infons = {key: value for key, value in annotation.infons.items() if key != ROLE_INFON}
            annotation = replace(annotation, infons=infons)
        return [] if annotation.listed else [annotation]

    return document.rewrite(change)


def _parts_only(document: AnnotatedText) -> AnnotatedText:
    parts = tuple(
        Mention(part.fragments, part.text, mention.type, annotation=part.annotation)
        for mention in document.mentions
        for part in mention.label.parts
    )
    return replace(document, mentions=parts)


def _with_predictions(
    document: Document,
    predictions: dict[int | None, Prediction],
    spellings: dict[str, str],
    model: str | None,
) -> Document:
    def change(position: int, annotation: Annotation) -> list[Annotation]:
        if position not in predictions:
            return [annotation]
        prediction = predictions[position]
        stale = (find_id_infon(annotation), "annotator")
        infons = {key: value for key, value in annotation.infons.items() if key not in stale}
        if model:
            confidence = prediction[0].confidence if prediction else 0.0
            infons |= {"confidence": f"{confidence:.4f}", "status": "predicted", "model": model}
        written = "|".join(spellings.get(each, each) for each in predicted_link(prediction)) or "-"
        return [with_link(replace(annotation, infons=infons), DEFAULT_ID_INFON, written)]

    return document.rewrite(change)
