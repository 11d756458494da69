"""The built-in topics, one folder of data each."""
