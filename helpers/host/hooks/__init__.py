"""What happens at each of the host's hook points."""
