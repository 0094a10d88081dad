"""Bots with 64 genes, which forage among food and poison and breed in generations."""
