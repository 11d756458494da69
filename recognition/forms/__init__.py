"""A page's controls, their labels and the groups that they form. Nothing here knows a topic."""
