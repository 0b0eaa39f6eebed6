"""The search for groups of conditions, which the models of an outcome share."""
