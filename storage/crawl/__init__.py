"""What a crawl reads and writes: runs, leases, the frontier, and its sightings of forms."""
