"""Every statistic, as pure functions over NumPy and SciPy. One module per method."""
