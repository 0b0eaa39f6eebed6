"""Open, recognise, read: three steps, each done once.

`opening` gives lines of text or a table of Arrow batches, and `sample` their first rows. `layouts` recognises
and reads transactions, and `mined` patterns.
"""
