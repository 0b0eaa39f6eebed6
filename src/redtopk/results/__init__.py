"""The picks, with their numbers and their explanation."""
