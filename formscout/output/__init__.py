"""What users are shown or sent: tables, exports, progress and notifications."""
