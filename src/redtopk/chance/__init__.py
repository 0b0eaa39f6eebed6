"""Everything that says how likely a count is: expected counts, surprise and its bounds, design effects and tests."""
