"""A run's classes, for other programs: as folders, or as keywords beside the originals."""
