"""Open, recognise, read: `inputs` shows the steps.

`files` opens containers, `recognition` makes every guess, `layouts` and `patterns` read, and `columns` parses cells.
"""
