"""`amem pour`: what the notes say on a topic, with a citation on every claim."""
