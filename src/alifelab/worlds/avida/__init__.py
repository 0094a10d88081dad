"""Self-replicating programs that evolve, as in Avida 2.14."""
