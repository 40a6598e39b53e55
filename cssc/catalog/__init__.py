"""Which items a folder holds."""
