"""Text made ready for the database: safe to store, and folded for searches."""
