"""Reading and writing what people said, and keeping it with its files."""
