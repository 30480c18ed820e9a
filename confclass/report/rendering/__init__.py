"""A document, and its forms: text, Markdown, LaTeX and HTML."""
