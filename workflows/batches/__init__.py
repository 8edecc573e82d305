"""Links documents that are not in the workspace: a batch, a file, or a folder of files."""
