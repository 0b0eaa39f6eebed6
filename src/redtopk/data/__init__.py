"""What all stages share: items, patterns and transactions as arrays, and the words of errors and notes."""
