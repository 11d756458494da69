"""Topics learned from example pages."""
