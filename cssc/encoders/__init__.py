"""Pretrained models that turn pictures, or texts, into vectors. Each module has one runtime."""
