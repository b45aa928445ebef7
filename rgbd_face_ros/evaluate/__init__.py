"""Measuring recognition: splits, figures and the report."""
