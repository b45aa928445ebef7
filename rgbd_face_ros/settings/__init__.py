"""Every setting, declared once with its range and help."""
