"""Tasks and the reactions that reward them."""
