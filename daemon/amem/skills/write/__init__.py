"""A skill's text: the outline that needs no model, and the tasks in which a model writes and reviews one."""
