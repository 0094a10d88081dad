"""Bugs whose genes weight their turns, after Michael Palmiter's Simulated Evolution."""
