"""Neighbours, edge weights and diffusion, on arrays alone."""
