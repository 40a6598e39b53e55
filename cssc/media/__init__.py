"""Decoding of images and video, and nothing else."""
