"""The blocks of a page, as a learned model picks them, with their topics. Start at `layout.Layout`."""
