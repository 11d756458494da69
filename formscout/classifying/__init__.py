"""What `formscout classify` does with each page."""
