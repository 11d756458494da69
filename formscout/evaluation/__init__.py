"""Measuring the recogniser on labelled pages."""
