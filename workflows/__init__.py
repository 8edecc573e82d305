"""Use cases that pages, commands and the worker share."""
