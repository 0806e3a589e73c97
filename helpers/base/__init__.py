"""Holds what every other folder uses: values, errors, text, threads and the table of kinds."""
