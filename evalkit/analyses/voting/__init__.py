"""What a vote among engines would gain."""
