"""Writes new labels into a document in its file's own style, and leaves the rest as it came."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from core.concepts import NCBI_COMPOSITE_TYPE
from core.documents import Annotation, Document, Infons, infon_text
from core.identifiers import Link, canonical_id, means_no_concept, same_link
from core.mentions import (
    DEFAULT_ID_INFON,
    ROLE_INFON,
    Label,
    Mention,
    Part,
    Role,
    find_id_infon,
    type_infon,
    written_ids,
)
from core.offsets import Offsets

# They describe the concept of the old id, in files from PubTator3.
_ID_DETAILS = ("normalized", "normalized_id", "accession")


@dataclass(frozen=True, slots=True)
class Relabelling:
    mention: Mention
    """As imported."""
    label: Label
    provenance: Infons


def relabel(
    document: Document,
    changes: Sequence[Relabelling],
    id_infon: str | None,
    spelling: Callable[[str], str],
) -> Document:
    """`spelling` gives an id as its vocabulary writes it, for ids that the document lacks."""
    if not changes:
        return document
    writer = _Writer(document, id_infon, spelling)
    replacements: dict[int, list[Annotation]] = {}
    for change in changes:
        replacements |= writer.replacements(change)
    return document.rewrite(lambda position, annotation: replacements.get(position, [annotation]))


def with_link(annotation: Annotation, key: str, written: str) -> Annotation:
    infons = annotation.infons
    if "accession" in infons and "normalized" in infons:
        infons = {k: v for k, v in infons.items() if k not in (*_ID_DETAILS, "name")}
    return replace(annotation, infons=infons | {key: written})


class _Writer:
    def __init__(
        self, document: Document, id_infon: str | None, spelling: Callable[[str], str]
    ) -> None:
        self._id_infon = id_infon
        self._vocabulary_spelling = spelling
        self._offsets = Offsets(document)
        self._placed = list(document.all_annotations())
        annotations = [annotation for _, annotation in self._placed]
        written = [each for a in annotations for each in written_ids(a, id_infon)]
        self._spellings = {canonical_id(each): each for each in reversed(written)}
        mesh = [each for concept, each in self._spellings.items() if concept.startswith("MESH:")]
        self._bare_mesh = 2 * sum(":" not in each for each in mesh) > len(mesh)
        self._no_concept = next(filter(means_no_concept, written), "-1" if self._bare_mesh else "-")
        self._keys = Counter(
            (infon_text(a.infons, "type"), key)
            for a in annotations
            if (key := find_id_infon(a, id_infon))
        )
        self._referenced = {n.refid for each in document.all_relations() for n in each.nodes}
        taken = {each.id for each in annotations} | {each.id for each in document.all_relations()}
        self._fresh_ids = (str(n) for n in count(len(annotations)) if str(n) not in taken)

    def replacements(self, change: Relabelling) -> dict[int, list[Annotation]]:
        mention, label = change.mention, change.label
        position = mention.annotation or 0
        whole = self._linked(self._placed[position][1], mention.label.link, label.link)
        if label.role != mention.label.role:
            whole = _with_role(whole, label.role, mention.type)
        if label.parts != mention.label.parts and len(label.parts) > len(label.link or ()):
            # BC5CDR gives one id a part, also where it repeats or is "no concept".
            written = "|".join(self._spell(part.link or ()) for part in label.parts)
            whole = with_link(whole, self._key(whole), written)
        whole = _with_provenance(whole, change.provenance)
        replacements = {position: [whole]}
        unused = list(mention.label.parts)
        for part in label.parts:
            old = next((each for each in unused if each.fragments == part.fragments), None)
            if old is None or old.annotation is None:
                replacements[position].append(self._new_part(position, whole, part, change))
                continue
            unused.remove(old)
            if not same_link(old.link, part.link):
                linked = self._linked(self._placed[old.annotation][1], old.link, part.link)
                replacements[old.annotation] = [_with_provenance(linked, change.provenance)]
        for old in unused:
            if old.annotation is not None:
                annotation = self._placed[old.annotation][1]
                # A relation must not lose its node, so such a part stays as a plain mention.
                kept = [_with_role(annotation, None, mention.type)]
                replacements[old.annotation] = kept if annotation.id in self._referenced else []
        return replacements

    def _new_part(
        self, position: int, whole: Annotation, part: Part, change: Relabelling
    ) -> Annotation:
        written_type = infon_text(whole.infons, type_infon(whole))
        infons = {
            "type": change.mention.type if written_type == NCBI_COMPOSITE_TYPE else written_type,
            ROLE_INFON: Role.INDIVIDUAL.value,
            self._key(whole): self._spell(part.link or ()),
        }
        holder = self._placed[position][0]
        locations = tuple(self._offsets.location(holder, span) for span in part.fragments)
        return Annotation(next(self._fresh_ids), infons | change.provenance, locations, part.text)

    def _linked(self, annotation: Annotation, old: Link | None, new: Link | None) -> Annotation:
        if new is None or same_link(old, new):
            return annotation
        return with_link(annotation, self._key(annotation), self._spell(new))

    def _key(self, annotation: Annotation) -> str:
        own_type = infon_text(annotation.infons, "type")
        usual = sorted(self._keys, key=lambda pair: (pair[0] != own_type, -self._keys[pair]))
        own = self._id_infon or find_id_infon(annotation)
        return own or (usual[0][1] if usual else DEFAULT_ID_INFON)

    def _spell(self, link: Link) -> str:
        return "|".join(map(self._spell_id, link)) or self._no_concept

    def _spell_id(self, concept: str) -> str:
        if concept in self._spellings:
            return self._spellings[concept]
        if self._bare_mesh and canonical_id(bare := concept.removeprefix("MESH:")) == concept:
            return bare
        return self._vocabulary_spelling(concept)


def _with_provenance(annotation: Annotation, provenance: Infons) -> Annotation:
    stale = ("model", "confidence") if annotation.infons.get("status") == "predicted" else ()
    infons = {key: value for key, value in annotation.infons.items() if key not in stale}
    return replace(annotation, infons=infons | provenance)


def _with_role(annotation: Annotation, role: Role | None, entity_type: str) -> Annotation:
    infons = {key: value for key, value in annotation.infons.items() if key != ROLE_INFON}
    if role:
        infons[ROLE_INFON] = role.value
    elif infons.get("type") == NCBI_COMPOSITE_TYPE:
        infons["type"] = entity_type
    return replace(annotation, infons=infons)
