"""From what a crawl saw to results, offers and events.

Each commit of a crawl records evidence (`recording`). When a run ends, `settle` holds the evidence against what was
last told, and writes the differences as events.
"""
