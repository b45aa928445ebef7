"""The reference face, registration and surface fitting."""
