"""The formats that `gec correct` writes."""
