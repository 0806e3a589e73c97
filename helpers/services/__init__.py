"""These modules each combine several of the parts below them, for every host alike."""
