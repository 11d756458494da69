"""The way of a fetched page: recognition, then storage."""
