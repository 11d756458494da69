"""Questions that people ask of the database: results, changes and runs."""
