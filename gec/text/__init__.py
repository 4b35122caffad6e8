"""Raw text: sentences, tokens with their offsets, and edits applied in place."""
