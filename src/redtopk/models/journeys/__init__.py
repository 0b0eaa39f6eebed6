"""Sequences: the runs of steps that are taken more often than chance."""
