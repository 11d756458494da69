"""The items that sites have posted, and what each reader has opened."""
