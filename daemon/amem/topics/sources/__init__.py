"""Where research looks: one client for each profile."""
