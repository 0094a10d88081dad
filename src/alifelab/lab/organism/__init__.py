"""Studying one Avida organism."""
