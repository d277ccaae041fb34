"""Words, passages, secrets, copies and escaping: what every feature knows of text. No disk, no network."""
