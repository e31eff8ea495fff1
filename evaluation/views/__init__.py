"""The pages of results, reports, exports and analysis."""
