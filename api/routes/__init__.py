"""The routes under /api/v1, each with its messages."""
