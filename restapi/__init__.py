"""The REST API: the same actions and rules as the pages, for programs."""
