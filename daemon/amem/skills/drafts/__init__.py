"""A job's draft: written, merged with the owner's edits, shown, and approved or dismissed."""
