"""What the files are: typed records, parsed from text and rendered to text."""
