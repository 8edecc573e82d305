"""Releases as the commands' JSON and the HTTP API give them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field

from core.corpus.documents import Split
from core.corpus.offsets import Span
from core.curation.teams import Person
from core.releases.sampling import Accuracy, SampleVerdict
from core.releases.sheet import Sheet
from core.releases.sheet_text import DataSheet
from core.text.contexts import context
from db.releases import files
from db.releases.releases import CorpusRelease
from db.releases.samples import SampleItem
from workflows.corpora.corpora import document_text
from workflows.releases.export import file_name, release_files
from workflows.releases.releases import frozen_sheet
from workflows.releases.sample import Sample, sampled_mentions
from workflows.workspace.workspace import Workspace


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class FileRecord(_Record):
    name: str
    format: str
    split: Split | None
    size: int
    sha256: str


class ReleaseRecord(_Record):
    name: str
    created_at: datetime
    curator: str
    action: int = Field(description="The one that froze it.")
    documents: int
    mentions: int
    model: str | None = Field(description="The version whose predictions it has.")
    left_out: list[str]
    stored_size: int = Field(description="The bytes that its files take in the database.")
    files: list[FileRecord]


class SheetRecord(Sheet):
    paragraph: str
    accuracy: Accuracy | None
    draws: list[int] = Field(description="The sizes that the sample has had.")
    checksums: dict[str, str]
    markdown: str

    @classmethod
    def of(cls, data: DataSheet) -> "SheetRecord":
        return cls(
            **dict(data.sheet),
            paragraph=data.paragraph,
            accuracy=data.accuracy,
            draws=list(data.draws),
            checksums=dict(data.checksums),
            markdown=data.markdown(),
        )


class ItemRecord(_Record):
    mention: int
    document: str
    fragments: list[Span]
    text: str
    type: str
    ids: list[str]
    link: str = Field(description="With its concepts' names.")
    context: str
    verdict: SampleVerdict | None
    curator: str | None
    seen: int = Field(description="Send it with a verdict, to learn of a conflict.")


def release_record(workspace: Workspace, person: Person, release: CorpusRelease) -> ReleaseRecord:
    listed, sheet = release_files(workspace, person, release), frozen_sheet(release)
    return ReleaseRecord(
        name=release.name,
        created_at=release.created_at.replace(tzinfo=UTC),
        curator=release.curator,
        action=release.action,
        documents=sheet.whole.documents,
        mentions=sheet.whole.mentions,
        model=sheet.model.name if sheet.model else None,
        left_out=sheet.left_out,
        stored_size=workspace.database.query(files.stored_size, release.id),
        files=[
            FileRecord(
                name=file_name(release, file),
                format=file.extension,
                split=file.split,
                size=file.size,
                sha256=file.sha256,
            )
            for file in listed
        ],
    )


def item_records(
    workspace: Workspace, release: CorpusRelease, sample: Sample, items: Sequence[SampleItem]
) -> list[ItemRecord]:
    return [
        ItemRecord(
            mention=sampled.item.mention,
            document=sampled.entry.name,
            fragments=list(sampled.mention.fragments),
            text=sampled.mention.text,
            type=sampled.mention.written_type,
            ids=list(sampled.mention.label.link or ()),
            link=sampled.link,
            context=context(document_text(workspace, sampled.entry.id), sampled.mention).text,
            verdict=made.verdict if made else None,
            curator=made.curator if made else None,
            seen=made.action if made else 0,
        )
        for sampled in sampled_mentions(workspace, release, items)
        for made in [sample.verdicts.get(sampled.item.position)]
    ]
