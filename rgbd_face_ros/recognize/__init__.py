"""From a canonical face to a name, or to "unknown"."""
