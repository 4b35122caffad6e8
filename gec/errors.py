"""The error that users can act on."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the remedy."""
