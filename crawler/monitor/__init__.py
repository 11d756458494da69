"""Observations in; results, offers, answers and events out.

A crawl records only what each page showed. `settle` derives all else from the graph of those observations.
"""
