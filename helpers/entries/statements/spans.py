"""The types that the classifier knows."""

TYPES = ("rule", "identity", "preference", "decision", "goal", "fact")
