"""Handles, pointers and their resources, and how far each stream has got."""
