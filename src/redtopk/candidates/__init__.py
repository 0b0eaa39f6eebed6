"""What every method picks from: patterns with their counts, the filters on them, and their scores."""
