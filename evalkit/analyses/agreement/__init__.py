"""What the engines' agreement says of their errors, where there is no truth."""
