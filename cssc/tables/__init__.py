"""The user's tables of labels, pairs and ticks. They are only ever read."""
