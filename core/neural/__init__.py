"""What the transformer models share: checkpoints and devices. Importing these loads torch."""
