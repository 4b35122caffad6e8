"""The study of n-best lists: what was picked, and what could have been."""
