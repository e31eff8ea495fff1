"""Accounts: how they come to be, signing in, and what an operator may do to them."""
