"""Interestingness measures: their formulas, their properties, and advice on which to use."""
