"""Values, errors, text, threads and the table of kinds."""
