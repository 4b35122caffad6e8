"""Users' essays as they come: plain text, Markdown and Word files, and folders of them."""
