"""The patterns that may be picked: what is known about them, the filters, their scores, and the choice among them."""
