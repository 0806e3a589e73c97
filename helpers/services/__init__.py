"""What combines several parts."""
