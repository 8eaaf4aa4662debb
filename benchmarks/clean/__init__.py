"""What the default filters keep of real web text, and what they cost. docs/cleaning.md explains each part."""
