"""What converting a collection costs."""
