"""`amem aggregate`: several sources, navigated within a budget, become a pack of cited findings."""
