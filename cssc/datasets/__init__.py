"""From a user's folder to items, labels and pairs; the papers' data; the demo."""
