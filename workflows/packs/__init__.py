"""Model packs: one file with a model version and its vocabularies."""
