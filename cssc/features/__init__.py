"""From items to a feature matrix, through a cache that holds each item's results."""
