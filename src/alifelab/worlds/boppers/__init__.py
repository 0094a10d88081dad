"""Boppers: three evolving colonies of turmites, boids and turboids, after Rudy Rucker."""
