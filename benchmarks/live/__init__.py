"""A real site on loopback, an invented study in it, and simulated people who use it over HTTP. Linux only."""
