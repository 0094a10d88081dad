"""Cellular automata: Life-like and Generations rules, and those of Rucker's Artificial Life Lab."""
