"""Checks on plugins, marketplaces and skills."""
