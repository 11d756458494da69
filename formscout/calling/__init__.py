"""Calling a form that was found: writing its request, and sending it."""
