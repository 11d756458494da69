"""What users bring: pages in files, archives and at addresses, and typed dates and filters."""
