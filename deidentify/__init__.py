"""Keys, codes, the roster, coded files, redaction and decode requests."""
