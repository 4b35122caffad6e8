"""The local web page, its JSON API, and LanguageTool's API. It needs the `server` extra."""
