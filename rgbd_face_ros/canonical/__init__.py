"""From a cropped face to a pose-free one on a grid."""
