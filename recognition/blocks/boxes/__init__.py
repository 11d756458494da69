"""A page as arrays of elements, boxes and text, which everything else reads. Start at `outline.Outline`."""
