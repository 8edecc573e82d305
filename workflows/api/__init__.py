"""The use cases behind the HTTP API, which act on one named thing at a time."""
