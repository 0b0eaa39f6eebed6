"""Containers: from bytes to lines of text, or to a table of Arrow batches."""
