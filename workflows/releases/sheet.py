"""A release's data sheet."""

from core.curation.teams import Person
from core.releases.sheet_text import DataSheet
from db.releases import files
from db.releases.releases import CorpusRelease
from workflows.releases.export import file_name
from workflows.releases.releases import check_stands, frozen_sheet
from workflows.releases.sample import read_sample
from workflows.teams import policy
from workflows.teams.policy import AccessError, Permission
from workflows.workspace.workspace import Workspace


def data_sheet(workspace: Workspace, person: Person, release: CorpusRelease) -> DataSheet:
    policy.require(person, Permission.VIEW)
    sheet = frozen_sheet(release)
    with workspace.database.read() as connection:
        check_stands(connection, release)
        hidden = policy.hidden_documents(connection, person, release.corpus)
        listed = files.listed(connection, release.id).values()
        sample = read_sample(connection, release)
    # Over a few documents, agreement tells an annotator what the other one answered.
    if hidden and sheet.agreement and not policy.allows(person, Permission.ADJUDICATE):
        raise AccessError(
            "This data sheet compares annotators, and you are annotating blind; wait until your "
            "documents are adjudicated."
        )
    checksums = {file_name(release, file): file.sha256 for file in listed}
    return DataSheet(sheet, checksums, sample.accuracy if sample.draws else None, sample.draws)
