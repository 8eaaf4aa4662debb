"""Which sites a language's text comes from, and how much of one site it is trained on."""
