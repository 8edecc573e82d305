"""The plugin that offers each shared helper as a fixture of its own name."""

import pytest

from tests.support.helpers import decisions, files, models, public_server, waiting
from tests.workflows.curation.state_machine import corpus


def _as_fixture(helper):
    """Wrap a function in a fixture of session scope, which any fixture or `@given` test may use."""

    def provide():
        return helper

    provide.__doc__ = helper.__doc__
    return pytest.fixture(provide, scope="session")


kind_fields = _as_fixture(decisions.kind_fields)
operation = _as_fixture(decisions.operation)
refusal = _as_fixture(decisions.refusal)
save = _as_fixture(decisions.save)
save_verdict = _as_fixture(decisions.save_verdict)
split_renal_and_hepatic = _as_fixture(decisions.split_renal_and_hepatic)
store_found = _as_fixture(decisions.store_found)
stored_mention = _as_fixture(decisions.stored_mention)
stored_mentions = _as_fixture(decisions.stored_mentions)
stored_relations = _as_fixture(decisions.stored_relations)

find_annotations = _as_fixture(files.find_annotations)
read_documents = _as_fixture(files.read_documents)
read_vocabulary = _as_fixture(files.read_vocabulary)
write_invented = _as_fixture(files.write_invented)

errors_of = _as_fixture(models.errors_of)
analysis_of = _as_fixture(models.analysis_of)
model_prediction = _as_fixture(models.model_prediction)
run_out_of_memory = _as_fixture(models.run_out_of_memory)
synonyms_found = _as_fixture(models.synonyms_found)

find_job = _as_fixture(waiting.find_job)
is_gone = _as_fixture(waiting.is_gone)
wait_for_job = _as_fixture(waiting.wait_for_job)
wait_until = _as_fixture(waiting.wait_until)

make_workspace = _as_fixture(corpus.make_workspace)
serve_mirror = _as_fixture(public_server.serve_mirror)
