"""Baskets, and tables with no target: themes, their rules, and each item's partners."""
