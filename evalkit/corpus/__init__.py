"""Finding samples, pairing them with truth and output, and rendering them."""
