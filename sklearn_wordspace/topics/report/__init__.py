"""The HTML report: a template, its style and script, and what fills them."""
