"""Find the candidates in the transactions themselves, by branch and bound.

`descent` lowers a floor on the score until the picks are exact. At each floor, `search` grows patterns level by level
while their measure's upper bound reaches it. `apriori` generates itemsets and rules, and `prefixspan` sequences.
"""
