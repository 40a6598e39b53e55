"""Splits, random pairs, and the accuracy of each method on them."""
