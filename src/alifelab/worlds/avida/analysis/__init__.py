"""Analyze mode."""
