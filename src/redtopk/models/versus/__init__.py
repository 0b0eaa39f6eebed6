"""Two sides: what changed between the transactions that meet a condition and the rest, why, and for whom."""
