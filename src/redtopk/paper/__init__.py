"""The paper's methods, MAS and MMS: over a miner's patterns, or over those that `mining` finds."""
