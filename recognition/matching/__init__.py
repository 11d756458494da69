"""From a page to scored forms: candidates, their features, and the one scorer."""
