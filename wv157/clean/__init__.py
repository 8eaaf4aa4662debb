"""Takes junk and personal data out of text that is in the right language. See docs/cleaning.md."""
