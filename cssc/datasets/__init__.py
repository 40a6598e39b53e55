"""From a user's folder to items, labels and pairs; the demo."""
