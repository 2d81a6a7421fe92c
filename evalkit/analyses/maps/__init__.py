"""Where in the space of defects each engine meets the target."""
