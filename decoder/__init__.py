"""A monotone phrase-based decoder: edits, phrase table, options, search and tuning."""
