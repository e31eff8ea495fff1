"""Results, reports, exports and verification."""
