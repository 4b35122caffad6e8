"""The error that users can act on."""


class LmError(ValueError):
    """Bad text, options or model file. The message names the cause and the remedy."""
