"""From a depth image to cropped, tracked faces."""
