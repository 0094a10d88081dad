"""What the Print and Dump actions write."""
