"""The parts of a page that its author marked off. Start at `structure.Structure`."""
