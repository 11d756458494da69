"""Plain text: its words, its language, and the tables that people keep in it."""
