"""The pages' reads and jobs."""
