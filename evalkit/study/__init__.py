"""The validated study."""
