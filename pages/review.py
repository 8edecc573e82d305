"""Review: a document with its mentions, and beside it what each may mean."""

from pages.widgets.common.preparation import preparation_progress
from pages.widgets.common.screen import header, screen
from pages.widgets.common.visitor import may
from pages.widgets.training.detection import detection_offer
from pages.widgets.training.model_offer import (
    missing_vocabularies,
    model_offer,
    prediction_progress,
)
from pages.widgets.workbench import above_workbench, workbench
from workflows.curation.views.messages import Mode
from workflows.teams.policy import Permission

with screen("Review") as workspace:
    corpus = header(workspace, "Review", with_curator=True)
    with above_workbench():
        missing_vocabularies(workspace, corpus)
        model_offer(workspace, corpus)
        if may(Permission.TRAIN):
            prediction_progress(workspace, corpus, corpus.active_model)
        if not detection_offer(workspace, corpus):
            preparation_progress(workspace, corpus)
    workbench(workspace, corpus, Mode.REVIEW)
