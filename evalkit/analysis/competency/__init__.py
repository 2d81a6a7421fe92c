"""Where in the space of defects an engine meets a target, and where to read next to find out."""
