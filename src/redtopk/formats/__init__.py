"""Readers. Files, data frames and lists go in; `Transactions` and `Patterns` come out."""
