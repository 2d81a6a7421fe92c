"""One module for each job that the command line and the Python API both offer."""
