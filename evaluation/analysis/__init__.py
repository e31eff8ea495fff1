"""Each kind of `analyze`: from a file or typed counts to a result."""
