"""Avida's files, read and written."""
