"""Results put into words, tables and charts, once, for pages, the PDF and the terminal."""
