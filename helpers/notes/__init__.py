"""Notes about a person: saved, noticed by a plain wording, or drawn by a model with a chat's note."""
