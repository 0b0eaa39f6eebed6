"""Our own results, read back and applied to new rows."""
