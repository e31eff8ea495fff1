"""The server's speed and memory, beside Label Studio's. docs/performance.md says what is counted."""
