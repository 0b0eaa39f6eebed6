"""Redundancy-aware top-k selection (Xin, Cheng, Yan and Han, KDD 2006).

This package sees significances and one operation, the similarity of these candidates to those. It knows nothing
of files, items or bits.
"""
