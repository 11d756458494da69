"""What a sentence says, and what kind of page this is."""
