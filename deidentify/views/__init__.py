"""The pages of custodians and privacy officers."""
