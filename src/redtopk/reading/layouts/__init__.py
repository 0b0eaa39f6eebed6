"""Read transactions by their layout, with no guess."""
