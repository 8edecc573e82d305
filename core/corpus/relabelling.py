"""Writes curated mentions into a document in its file's own style. The rest stays as it came."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from core.corpus.attributes import COMMENT_INFON, AttributeChanges, with_attributes
from core.corpus.documents import (
    Annotation,
    Document,
    Holder,
    Infons,
    Relation,
    infon_text,
    infon_values,
    without_keys,
)
from core.corpus.mentions import (
    DEFAULT_ID_INFON,
    ROLE_INFON,
    Mention,
    Part,
    Role,
    find_id_infon,
    read_mentions,
    type_infon,
    written_ids,
)
from core.corpus.offsets import Offsets
from core.corpus.provenance import (
    PREDICTED,
    STATUS_INFON,
    UNSURE_INFON,
    has_provenance,
    is_predicted,
    without_status,
)
from core.corpus.schema import Schema
from core.curation.renamed import has_former_keys
from core.formats.corpora.losses import Losses
from core.relations.curated_relations import StoredRelation
from core.relations.unread import CONCEPT_DETAILS, follow_relinks, successors
from core.relations.writing import ON_NO_ENTITY, RelationWriter, write_relations
from core.vocabulary.concepts import NCBI_COMPOSITE_TYPE
from core.vocabulary.identifiers import Link, canonical_id, means_no_concept, same_link


@dataclass(frozen=True, slots=True)
class Relabelling:
    mention: Mention
    """As imported. One that was added or detected has no annotation."""
    curated: Mention | None
    """None where it is no entity."""
    provenance: Infons | None
    """None keeps what its file said, since its words and its link are as imported."""
    ends_doubt: bool = False
    """Its link was decided, so an `unsure` from an earlier export is out of date."""
    attributes: AttributeChanges = field(default_factory=dict)
    comments: Sequence[str] = ()

    @property
    def is_new_label(self) -> bool:
        is_predicted = (self.provenance or {}).get(STATUS_INFON) == PREDICTED
        return self.mention.annotation is None and not is_predicted


def relabel(
    document: Document,
    changes: Sequence[Relabelling],
    id_infon: str | None,
    spelling: Callable[[str], str],
    losses: Losses,
    relations: Sequence[StoredRelation] = (),
    schema: Schema | None = None,
) -> Document:
    """Write the changes in. `spelling` spells a new id as its vocabulary does."""
    if not changes and not any(r.standing or not r.holds or has_former_keys(r) for r in relations):
        return document
    schema = schema or Schema()
    writer = _Writer(document, id_infon, spelling, schema)
    replacements: dict[int, list[Annotation]] = {}
    for change in changes:
        replacements |= writer.replacements(change)
    changed = document.rewrite(lambda position, old: replacements.get(position, [old]))
    changed = changed.with_annotations(writer.added)
    settled: list[Relation] = []
    if relations:
        relation_writer = RelationWriter(changed, schema, writer.spell_id, id_infon)
        changed, settled = write_relations(changed, relations, relation_writer, losses)
    before, after = ({a.id for _, a in doc.all_annotations()} for doc in (document, changed))
    kept = changed.without_relations_on(before - after)
    losses.add(
        ON_NO_ENTITY,
        len(list(changed.all_relations())) - len(list(kept.all_relations())),
        document=document.id,
    )
    if len(list(kept.all_relations())) <= len(settled):
        return kept
    curated = {change.mention.annotation: change.curated for change in changes}
    imported = read_mentions(document, id_infon).mentions
    states = [(mention, curated.get(mention.annotation, mention)) for mention in imported]
    # A mention that a curator marked anew, in place of a removed one, keeps its concept there.
    states += [(c.curated, c.curated) for c in changes if c.curated and c.is_new_label]
    return follow_relinks(kept, settled, successors(states), writer.spell_id, losses)


def fresh_annotation_ids(document: Document) -> Iterator[str]:
    annotation_ids = [annotation.id for _, annotation in document.all_annotations()]
    taken = {*annotation_ids, *(relation.id for relation in document.all_relations())}
    return (str(n) for n in count(len(annotation_ids)) if str(n) not in taken)


def with_link(annotation: Annotation, key: str, written: str) -> Annotation:
    return annotation.with_infons(linked_infons(annotation.infons, key, written))


def linked_infons(infons: Infons, key: str, written: str) -> Infons:
    if "accession" in infons and "normalized" in infons:
        infons = without_keys(infons, *CONCEPT_DETAILS)
    return infons | {key: written}


class _Writer:
    def __init__(
        self,
        document: Document,
        id_infon: str | None,
        spelling: Callable[[str], str],
        schema: Schema,
    ) -> None:
        self._id_infon, self._attribute_spellings = id_infon, schema.spellings
        self._vocabulary_spelling = spelling
        self._offsets = Offsets(document)
        self._placed = list(document.all_annotations())
        annotations = [annotation for _, annotation in self._placed]
        written = [raw for a in annotations for raw in written_ids(a, id_infon)]
        self._spellings = {canonical_id(raw): raw for raw in reversed(written)}
        mesh = [raw for concept, raw in self._spellings.items() if concept.startswith("MESH:")]
        self._bare_mesh = 2 * sum(":" not in raw for raw in mesh) > len(mesh)
        self._no_concept = next(filter(means_no_concept, written), "-1" if self._bare_mesh else "-")
        self._keys = Counter(
            (infon_text(a.infons, "type"), key)
            for a in annotations
            if (key := find_id_infon(a, id_infon))
        )
        self._referenced = {n.refid for r in document.all_relations() for n in r.nodes}
        self._fresh_ids = fresh_annotation_ids(document)
        self.added: list[tuple[Holder, list[Annotation]]] = []
        """For the end of a passage or sentence: new mentions, and those that moved there."""

    def replacements(self, change: Relabelling) -> dict[int, list[Annotation]]:
        """Return the annotations that replace the change's old ones, by their positions."""
        mention, curated = change.mention, change.curated
        positions = [mention.annotation, *(part.annotation for part in mention.label.parts)]
        removed: dict[int, list[Annotation]] = {p: [] for p in positions if p is not None}
        if curated is None:
            return removed
        if mention.annotation is None:
            old_holder = None
            whole = Annotation(next(self._fresh_ids), {"type": curated.written_type}, (), "")
        else:
            old_holder, whole = self._placed[mention.annotation]
        holder = old_holder
        moved = curated.fragments != mention.fragments or curated.text != mention.text
        if holder is None or moved:
            holder = self._offsets.holder(curated.start, old_holder)
            locations = tuple(self._offsets.location(holder, span) for span in curated.fragments)
            whole = replace(whole, locations=locations, text=curated.text)
        if curated.written_type != mention.written_type:
            whole = _with_type(whole, curated.written_type)
            whole = _with_role(whole, mention.label.role, curated.type)
        infons = with_attributes(whole.infons, change.attributes, self._attribute_spellings)
        if change.comments:
            comments = [*infon_values(infons.get(COMMENT_INFON, [])), *change.comments]
            infons[COMMENT_INFON] = comments if len(comments) > 1 else comments[0]
        whole = whole.with_infons(infons)
        annotations, of_parts = self._labelled(whole, holder, change, curated)
        if mention.annotation is not None and holder is old_holder:
            return of_parts | {mention.annotation: annotations}
        self.added.append((holder, annotations))
        return removed | of_parts

    def _labelled(
        self, whole: Annotation, holder: Holder, change: Relabelling, curated: Mention
    ) -> tuple[list[Annotation], dict[int, list[Annotation]]]:
        """Return the mention followed by its new parts, and the imported parts' replacements."""
        mention, label, provenance = change.mention, curated.label, change.provenance or {}
        whole = self._linked(whole, mention.label.link, label.link)
        # NCBI's composites have their role as their type, which BioC's readers don't know.
        if label.role != mention.label.role or (label.role and ROLE_INFON not in whole.infons):
            whole = _with_role(whole, label.role, curated.type)
        if label.parts != mention.label.parts and len(label.parts) > len(label.link or ()):
            # BC5CDR gives one id a part, also where it repeats or is "no concept".
            written = "|".join(self._spell(part.link or ()) for part in label.parts)
            whole = with_link(whole, self._key(whole), written)
        annotations = [_with_provenance(whole, change)]
        of_parts: dict[int, list[Annotation]] = {}
        unused = list(mention.label.parts)
        for part in label.parts:
            old = next((p for p in unused if p.fragments == part.fragments), None)
            if old is None or old.annotation is None:
                annotations.append(self._new_part(holder, whole, part, curated.type, provenance))
                continue
            unused.remove(old)
            annotation = self._placed[old.annotation][1]
            if curated.type != mention.type:
                annotation = _with_type(annotation, curated.type)
            if not same_link(old.link, part.link) or has_provenance(annotation):
                annotation = _with_provenance(self._linked(annotation, old.link, part.link), change)
            of_parts[old.annotation] = [annotation]
        for old in unused:
            if old.annotation is not None:
                annotation = self._placed[old.annotation][1]
                # A relation must not lose its node, so such a part stays as a plain mention.
                kept = [_with_role(annotation, None, mention.type)]
                of_parts[old.annotation] = kept if annotation.id in self._referenced else []
        return annotations, of_parts

    def _new_part(
        self, holder: Holder, whole: Annotation, part: Part, entity_type: str, provenance: Infons
    ) -> Annotation:
        written_type = infon_text(whole.infons, type_infon(whole))
        infons = {
            "type": entity_type if written_type == NCBI_COMPOSITE_TYPE else written_type,
            ROLE_INFON: Role.INDIVIDUAL.value,
            self._key(whole): self._spell(part.link or ()),
        }
        locations = tuple(self._offsets.location(holder, span) for span in part.fragments)
        return Annotation(next(self._fresh_ids), infons | provenance, locations, part.text)

    def _linked(self, annotation: Annotation, old: Link | None, new: Link | None) -> Annotation:
        if same_link(old, new):
            return annotation
        return with_link(annotation, self._key(annotation), "" if new is None else self._spell(new))

    def _key(self, annotation: Annotation) -> str:
        written_type = infon_text(annotation.infons, "type")
        usual = sorted(self._keys, key=lambda pair: (pair[0] != written_type, -self._keys[pair]))
        key = self._id_infon or find_id_infon(annotation)
        return key or (usual[0][1] if usual else DEFAULT_ID_INFON)

    def _spell(self, link: Link) -> str:
        return "|".join(map(self.spell_id, link)) or self._no_concept

    def spell_id(self, concept: str) -> str:
        if concept in self._spellings:
            return self._spellings[concept]
        if self._bare_mesh and canonical_id(bare := concept.removeprefix("MESH:")) == concept:
            return bare
        return self._vocabulary_spelling(concept)


def _with_provenance(annotation: Annotation, change: Relabelling) -> Annotation:
    """Put the change's provenance in place of what an earlier export wrote."""
    if change.provenance is None:
        return annotation
    # Older imports hold predicted links, which stay predicted until someone decides on them.
    stays_predicted = is_predicted(annotation) and STATUS_INFON not in change.provenance
    infons = dict(annotation.infons) if stays_predicted else without_status(annotation)
    if change.ends_doubt:
        infons.pop(UNSURE_INFON, None)
    return annotation.with_infons(infons | change.provenance)


def _with_type(annotation: Annotation, entity_type: str) -> Annotation:
    return replace(annotation, infons=annotation.infons | {type_infon(annotation): entity_type})


def _with_role(annotation: Annotation, role: Role | None, entity_type: str) -> Annotation:
    infons = without_keys(annotation.infons, ROLE_INFON)
    if role:
        infons[ROLE_INFON] = role.value
    elif infons.get("type") == NCBI_COMPOSITE_TYPE:
        infons["type"] = entity_type
    return replace(annotation, infons=infons)
