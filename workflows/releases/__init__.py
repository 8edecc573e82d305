"""Freezes a corpus under a name, and exports, compares and checks what was frozen."""
