"""Seeing the forms that scripts draw."""
