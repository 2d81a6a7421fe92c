"""A person settles a sample of the places where engines disagree."""
