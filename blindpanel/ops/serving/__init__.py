"""What stands between the socket and Django: which thread serves a request, and how much of its body is held.

These modules extend classes that waitress does not document, so pyproject.toml bounds its version.
"""
