"""The small thing in a fixed scene, from a model's patch vectors, on arrays alone."""
