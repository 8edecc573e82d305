"""One trainer a model: examples in, a model folder and metrics out."""
