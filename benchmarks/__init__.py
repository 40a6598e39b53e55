"""Accuracy, speed and memory, each beside a peer or a floor. See docs/benchmarks.md."""
