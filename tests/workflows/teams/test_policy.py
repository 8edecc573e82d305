"""Each use case, for an admin, a curator, a blind annotator and a stranger."""

import importlib
import inspect
import pkgutil
from contextlib import suppress

import pytest

import workflows
from core.curation.teams import AssignmentMode, Person, TeamRole
from db import jobs
from db.curation.actions import ActionKind
from tests.support.inputs import ADA
from workflows.audit.jobs import AuditJob
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import last_action, undo_action
from workflows.curation.outbox import receive
from workflows.evaluation.lookups import CorpusLookups
from workflows.jobs.queue import cancel_job, ensure_analysis, start_job
from workflows.jobs.registry import JOB_KINDS
from workflows.teams.assign import assign
from workflows.teams.policy import AccessError
from workflows.training.jobs import TrainLinkerJob

PEOPLE = {
    "admin": ADA,
    "curator": Person("bo", TeamRole.CURATOR),
    "annotator": Person("cy", TeamRole.CURATOR),
    "stranger": Person("ed", None),
}
"""The annotator has document 1 to do, blind and without links."""
ADMIN = ("admin",)
SEES_ALL_LINKS = ("admin", "curator")
TEAM = ("admin", "curator", "annotator")

USE_CASES = {
    ADMIN: """
        corpora.corpora: choose_vocabularies move_to_split delete_corpus
        corpora.import_corpus: import_corpus import_sets
        corpora.sample: load_sample
        curation.corrections: waiting_corrections preview_corrections apply_corrections
        curation.corrections: discard_corrections
        downloads.download: download
        downloads.download_articles: download_articles
        downloads.past_orders: ids_not_returned unfinished_order
        jobs.devices: set_devices_per_training
        jobs.scheduling: worker_states
        maintenance.backup: back_up
        maintenance.move_to_postgresql: move_to_server
        maintenance.prune: prune
        maintenance.restore: restore
        models.delete_versions: delete_version
        models.detect: detect_mentions
        models.import_predictions: import_predictions
        models.models: activate_model deactivate_model
        models.nesting: choose_nesting
        models.predict: predict_corpus
        packs.export: plan_pack export_pack
        packs.jobs: last_export read_exported_pack
        packs.importing: import_pack
        project.comments: blind_threads
        project.guidelines: load_guidelines
        releases.freeze: freeze_release
        releases.releases: free_name delete_release
        releases.sheet_sources: annotator_agreement
        search.preview: preview_renaming
        search.renaming: documents_with_twins
        synonymy.comparison: list_comparisons run_comparison
        synonymy.models: activate_synonymy_model
        synonymy.runs: finish_run
        synonymy.term_queues: delete_term_list
        synonymy.training: train_ubert
        teams.access: use_oidc use_proxy use_no_sign_in team set_role remove
        teams.adjudicate: blind_documents count_adjudicated take_answer give_answer
        teams.adjudicate: take_relation finish
        teams.agreement: agreements
        teams.assign: assign withdraw
        training.last_encoders: last_classifier_encoder last_transformer last_synonymy_encoder
        training.nen_grid: list_grids run_grid
        training.train: train_model
        training.train_linker: train_linker
        training.train_nen: train_nen
        vocabularies.branches: set_vocabulary_branches
        vocabularies.vocabularies: import_vocabulary set_vocabulary_types delete_vocabulary
    """,
    SEES_ALL_LINKS: """
        audit.audit: run_audit current_audit
        corpora.export: export_corpus
        evaluation.awaited: last_report_job read_report
        evaluation.error_analysis: start_analysis
        evaluation.evaluate: evaluate_against_corpus
        evaluation.report: write_report
        relations.relation_table: relation_rows
        releases.changes: changes_since
        releases.checking: check_reply
        releases.export: export_release
        releases.releases: check_may_read
        releases.sample: open_sample draw_sample judge_mention
    """,
    TEAM: """
        api.documents: list_documents read_document
        api.history: list_decisions list_actions
        api.jobs: list_jobs watch_job
        audit.audit: has_links
        batches.link_file: link_file
        batches.link_folder: link_folder
        coding.code_file: code_file
        coding.tables: list_tables add_table code_again set_least_confidence export_table
        coding.tables: delete_table
        corpora.corpora: imported_files
        corpora.statistics: corpus_statistics
        curation.bulk_accept: plan_bulk_accept bulk_accept
        curation.card_queue: card_queue in_context card_prediction
        curation.composites: unlabeled_composites relabel_composites
        curation.history: history list_people last_action undo_action
        curation.mention_suggestions: suggest_soon
        curation.review: open_review queued_composites documents_containing find_document
        curation.review: find_mentions open_document document_state proposed_parts latest_spread
        curation.views.card_replies: card_reply
        curation.views.document_replies: document_reply
        curation.views.string_replies: strings_reply
        curation.views.term_replies: term_reply
        evaluation.error_analysis: known_threshold
        evaluation.evaluate: evaluate_files
        guidance.accuracy: accuracy_over_versions
        guidance.corpus_state: corpus_state
        guidance.first_steps: first_steps
        guidance.next_step: next_step count_awaiting_search
        jobs.queue: cancel_job
        jobs.unasked: keep_prepared keep_predicted
        models.detect: count_unsearched count_to_search_again
        models.models: decisions_since string_decisions_since suitable_models offered_model
        models.predict: needs_predicting
        project.comments: list_questions
        project.overview: read_conventions read_notes
        relations.relate_file: relate_file
        project.progress: daily_progress
        releases.export: release_files
        releases.records: release_record
        releases.releases: list_releases get_release deletion_warning
        releases.sheet: data_sheet
        search.concordance: checked_query search likeliest_concepts hits_in_context
        search.preview: preview_change preview_merge
        search.saving: save_change
        synonymy.duplicates: queue_duplicates
        synonymy.errors: synonymy_dashboard
        synonymy.export: export_verdicts mapping_set verdict_table
        synonymy.pair_files: score_file
        synonymy.reranking: keep_ranked
        synonymy.suggest: suggest score_pairs concepts_named
        synonymy.term_queues: queue_terms queue_alignment missing_mention_strings rank_again
        synonymy.verdicts: verdicts_since
        teams.blind_work: unadjudicated_work exportable_annotators
        teams.tasks: tasks
        teams.tokens: create_token list_tokens revoke_token
        training.train_nen: relabelling_so_far relabelling_in_bulk
        vocabularies.concepts: concept_use
        vocabularies.export: export_vocabulary vocabulary_bytes
        vocabularies.retired: count_still_linked
    """,
}
ALLOWED = {
    f"{module.strip()}.{name}": allowed
    for allowed, lines in USE_CASES.items()
    for module, names in (line.split(":") for line in lines.strip().splitlines())
    for name in names.split()
}

JOB_STARTERS = {"jobs.queue.start_job": start_job, "jobs.queue.ensure_analysis": ensure_analysis}
JOBS = {
    ADMIN: """
        import_vocabulary import_corpus sample download import_predictions predict detect
        train_linker train_nen grid train_ubert compare_synonymy set_branches import_pack
        export_pack freeze_release
    """,
    SEES_ALL_LINKS: "audit analyse report",
    TEAM: """
        queue_terms align find_duplicates rank_terms score_pairs prepare predict_untrained
        add_table code_again
    """,
}


class Untouchable:
    """An argument that stops a use case as soon as it is used, so that none does its work."""

    def __getattr__(self, name):
        raise TypeError(f"Untouchable.{name} was used")


@pytest.fixture(scope="module")
def team(tmp_path_factory, make_workspace):
    workspace = make_workspace(tmp_path_factory.mktemp("policy"))
    corpus = get_corpus(workspace, "c")
    assign(workspace, ADA, corpus, ["cy", "di"], AssignmentMode.UNAIDED, names=["1"])
    yield workspace, corpus
    workspace.database.close()


def test_the_table_has_every_use_case():
    use_cases = {
        f"{module.name.removeprefix('workflows.')}.{name}"
        for module in pkgutil.walk_packages(workflows.__path__, "workflows.")
        for name, function in vars(importlib.import_module(module.name)).items()
        if inspect.isfunction(function) and function.__module__ == module.name
        if module.name != "workflows.teams.policy" and not name.startswith("_")
        if "person" in (parameters := inspect.signature(function).parameters)
        if "connection" not in parameters
    }
    assert use_cases == {*ALLOWED, "curation.outbox.receive", *JOB_STARTERS}


@pytest.mark.parametrize("name", ALLOWED)
def test_a_use_case_asks_the_policy_before_anything_else(name, team):
    module, function = name.rsplit(".", 1)
    use_case = getattr(importlib.import_module(f"workflows.{module}"), function)
    parameters = inspect.signature(use_case).parameters.values()
    parameters = [p for p in parameters if p.kind is not p.VAR_POSITIONAL]
    arguments = {p.name: Untouchable() for p in parameters if p.default is p.empty}
    assert "person" in arguments
    if ALLOWED[name] is SEES_ALL_LINKS:
        workspace, corpus = team
        real = {"workspace": workspace, "corpus": corpus}
        real["lookups"] = CorpusLookups(workspace, corpus, None)
        arguments = {key: real.get(key, value) for key, value in arguments.items()}
    admitted = []
    for who, person in PEOPLE.items():
        with suppress(AccessError):
            with suppress(TypeError):
                use_case(**arguments | {"person": person})
            admitted.append(who)
    assert tuple(admitted) == ALLOWED[name]


@pytest.mark.parametrize("start", JOB_STARTERS.values())
@pytest.mark.parametrize("kind", JOB_KINDS)
def test_a_job_asks_the_policy_before_anything_is_stored(kind, start, team):
    class Unstorable(JOB_KINDS[kind]):
        def to_arguments(self):
            raise TypeError("it got past the policy")

    workspace, _ = team
    admitted = []
    for who, person in PEOPLE.items():
        before = set(workspace.uploads.iterdir())
        try:
            start(workspace, person, Unstorable.model_construct(corpora=["c"]))
        except AccessError:
            assert set(workspace.uploads.iterdir()) == before
        except TypeError:
            admitted.append(who)
    assert kind in JOBS[tuple(admitted)].split()


@pytest.mark.parametrize(
    ("document", "allowed"), [("1", ("annotator",)), ("2", TEAM)], ids=["blind", "open"]
)
@pytest.mark.parametrize("verdict", ["no_concept", "add", "reshape", "done"])
def test_only_annotators_work_in_a_blind_document(
    team, document, allowed, verdict, stored_mentions, operation
):
    workspace, corpus = team
    mention = stored_mentions(workspace, document, "c")[0].id
    fields = {"type": "Gene", "fragments": [[0, 4]]}
    admitted = []
    for who, person in PEOPLE.items():
        item = document if verdict in ("add", "done") else mention
        before = last_action(workspace, ADA, corpus)
        receipt = receive(workspace, person, [operation(workspace, verdict, item, "c", **fields)])
        if (stored := last_action(workspace, ADA, corpus)) != before:
            assert (receipt.refused, stored.private) == ([], document == "1")
            admitted.append(who)
            undo_action(workspace, person, stored)
    assert tuple(admitted) == allowed


def test_a_curator_undoes_their_own_actions_alone(team, save, stored_mentions):
    workspace, corpus = team
    assignment = last_action(workspace, ADA, corpus, ActionKind.ASSIGN)
    save(workspace, "no_concept", stored_mentions(workspace, "2", "c")[0].id, "bo", corpus="c")
    decision = last_action(workspace, ADA, corpus)
    for action, allowed in ((decision, SEES_ALL_LINKS), (assignment, ADMIN)):
        admitted = []
        for who, person in PEOPLE.items():
            with suppress(AccessError):
                undo_action(workspace, person, action)
                undo_action(workspace, person, action, redo=True)
                admitted.append(who)
        assert tuple(admitted) == allowed


def test_a_curator_cancels_analyses_alone(team):
    workspace, _ = team
    with workspace.database.write() as connection:
        analysis, training = (
            jobs.add(connection, kind, "A job", {}) for kind in (AuditJob.kind, TrainLinkerJob.kind)
        )
    cancel_job(workspace, PEOPLE["curator"], analysis)
    with pytest.raises(AccessError):
        cancel_job(workspace, PEOPLE["curator"], training)
    cancel_job(workspace, ADA, training)
    with workspace.database.read() as connection:
        assert {jobs.by_id(connection, job).state for job in (analysis, training)} == {"cancelled"}
