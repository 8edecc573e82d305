from dataclasses import astuple
from datetime import UTC, date, datetime

import pytest
from sqlalchemy import update

from core.curation.teams import AssignmentMode
from core.dashboards.progress import daily_chart
from core.errors import CuralinkError
from db import schema
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.project.progress import daily_progress, named_zone
from workflows.teams.adjudicate import blind_documents, finish
from workflows.teams.assign import assign


@on_each_engine
def test_it_counts_standing_work_by_the_viewers_day(workspace, corpus_file, save, stored_mentions):
    texts = {"1": "[Fever] and [rash].", "2": "[Fever], [fever].", "3": "A [cough]."}
    import_corpus(workspace, ADA, [(corpus_file(texts), None)], "sample")
    corpus = get_corpus(workspace, "sample")
    assert daily_progress(workspace, ADA, corpus, UTC) == []
    (fever, rash), (cough,) = ([m.id for m in stored_mentions(workspace, name)] for name in "13")
    save(workspace, "choose", fever, link=["X:1"], everywhere=True)
    save(workspace, "undo", save(workspace, "no_concept", rash))
    save(workspace, "define_relation", None, name="near", pairs=[["*", "*"]], level="mentions")
    save(workspace, "relate", "1", type="near", ends=[fever, rash])
    for mark, document in (("done", "1"), ("done", "1"), ("done", "2"), ("reopen", "2")):
        save(workspace, mark, document)
    assign(workspace, ADA, corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["3"])
    for name in ("bo", "cy"):
        save(workspace, "no_concept", cough, name)
        save(workspace, "done", "3", name)
    finish(workspace, ADA, corpus, blind_documents(workspace, ADA, corpus))
    dated = update(schema.actions).values(created_at=datetime(2025, 3, 1, 18, 20))
    workspace.database.apply(lambda writing: writing.execute(dated))

    # Kathmandu's day begins at 18:15, and Kolkata's at 18:30.
    for zone, day in (("UTC", 1), ("Asia/Kathmandu", 2), ("Asia/Kolkata", 1)):
        counted = daily_progress(workspace, ADA, corpus, named_zone(zone))
        assert {work.day for work in counted} == {date(2025, 3, day)}
        rows = [astuple(work)[1:] for work in counted]
        assert rows == [("ada", 2, 2, 1), ("bo", 1, 0, 1), ("cy", 1, 0, 1)]


@pytest.mark.parametrize("name", ["Mars/Olympus", "../zone", "Europe", "", "\0"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(CuralinkError, match="no time zone"):
        named_zone(name)


def test_the_chart_keeps_names_as_text_and_tells_curators_apart_without_colour():
    day, names = date(2025, 3, 1), ["<b>bo</b> %{x}", "cy"]
    first, second = daily_chart({name: {day: 1} for name in names}, names, day, "Decisions").data
    assert first.name == "&lt;b&gt;bo&lt;/b&gt; &#37;{x}"
    assert "<" not in first.hovertext[0]
    assert first.marker.pattern.shape != second.marker.pattern.shape
