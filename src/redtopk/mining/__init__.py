"""Find the candidates in the transactions themselves."""
