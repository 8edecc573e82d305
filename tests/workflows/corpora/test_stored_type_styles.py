from db.backend import StorageError
from workflows.corpora.type_styles import type_styles


def test_a_type_keeps_its_style_when_others_come_and_go(workspace):
    before = type_styles(workspace, 1, ("Cell", "Protein"))
    workspace.caches.clear()
    after = type_styles(workspace, 1, ("Anatomy", "Peptide", "Protein"))
    assert list(after) == ["Anatomy", "Peptide", "Protein"]
    assert (after["Protein"], after["Peptide"].badge) == (before["Protein"], "Pe")
    assert len({style.colour for style in (before | after).values()}) == 4


def test_types_have_styles_while_nothing_can_be_stored(workspace, monkeypatch):
    def refuse():
        raise StorageError("The disk is full.")

    monkeypatch.setattr(workspace.database, "write", refuse)
    assert type_styles(workspace, 1, ("Gene",))["Gene"].badge == "G"
