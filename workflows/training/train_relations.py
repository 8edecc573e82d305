"""Training the relation model, as a part of the default linker's version."""

from pathlib import Path

from core.progress import Progress
from core.relations.storage import save_relation_model
from trainers.relations import score_relations, train_relations
from workflows.training.pack_base import PackBase
from workflows.training.relation_examples import read_relation_data
from workflows.training.training_data import TrainingData
from workflows.workspace.workspace import Workspace


def write_relation_model(
    workspace: Workspace,
    data: TrainingData,
    base: PackBase | None,
    folder: Path,
    progress: Progress,
) -> dict[str, float]:
    """Train it if there are enough relations, else keep the pack's. Return its metrics."""
    read = read_relation_data(workspace, data)
    model = train_relations(read.train, read.families, read.schema, data.lexicon, progress)
    stated = (statement.type for example in read.train for statement in example.holding)
    types = [name for name in stated if name in read.schema.relations]
    if model is None:
        if base and base.save_relation_model(folder):
            return {"kept_relation_model": 1}
        return {"unlearned_relations": len(types)} if types else {}
    save_relation_model(model, folder)
    texts = {text for family in model.families for text in family.folds}
    used = (example for example in read.train if example.document.text.fingerprint in texts)
    learned = sum(s.type in model.schema.relations for example in used for s in example.holding)
    metrics: dict[str, float] = {"relations": learned}
    if unlearned := sum(name not in model.schema.relations for name in types):
        metrics["unlearned_relations"] = unlearned
    progress(1.0, "Scoring the suggested relations")
    if held_out := score_relations(model, read.held_out, data.lexicon):
        metrics["relation_held_out"] = 1
    if scored := held_out or score_relations(model, read.train, data.lexicon):
        score, documents = scored
        metrics |= {"relation_precision": score.precision, "relation_recall": score.recall}
        metrics |= {"relation_f1": score.f1, "relation_documents": documents}
    return metrics
