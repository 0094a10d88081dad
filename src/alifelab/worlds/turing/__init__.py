"""Turing machines on a tape, and turmites on the plane."""
