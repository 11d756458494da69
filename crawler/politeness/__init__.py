"""What a host allows, and how soon it may be asked again."""
