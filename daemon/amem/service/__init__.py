"""Work that spans the features: sync, status, set-up and the user service."""
