"""Changes to the model, each refitted and scored."""
