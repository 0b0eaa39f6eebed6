"""An outcome: the groups with a higher or lower rate or mean."""
