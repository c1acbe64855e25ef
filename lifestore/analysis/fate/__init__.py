"""What becomes of a grid."""
