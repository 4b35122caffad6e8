"""Scoring a corrector's output against human corrections."""
