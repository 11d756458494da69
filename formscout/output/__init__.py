"""What users are shown: tables, exports and progress."""
