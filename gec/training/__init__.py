"""Training a model from a recipe, stage by stage."""
