"""What the errors are."""
