"""The enrolled people, on disk."""
