"""Topics as data, and the scoring of a form against one."""
