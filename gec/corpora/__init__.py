"""Readers, writers and cleaning for parallel and annotated corpora."""
