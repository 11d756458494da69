"""The user's rows of sites, and the verdict on each."""
