"""Scans, selections and sorts in `clave eval`, against NumPy."""
