"""What a column holds: its profile, its cells as values, and where a condition holds among them."""
