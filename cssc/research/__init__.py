"""Curves, the simulated person, the demo, and all that serves only the papers."""
