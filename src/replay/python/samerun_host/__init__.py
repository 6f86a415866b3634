"""Runs a Python environment for samerun. Standard library only, since it runs in the environment's interpreter."""
