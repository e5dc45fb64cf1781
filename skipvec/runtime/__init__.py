"""Argument checks and progress display, which every other folder uses."""
