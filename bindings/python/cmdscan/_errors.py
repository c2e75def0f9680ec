"""The exceptions. A wrong argument raises Python's own `TypeError` or `ValueError`."""


class Error(Exception):
    """The base of cmdscan's own exceptions."""


class PatternError(Error, ValueError):
    """A pattern or a filter is not valid."""


class PolicyError(Error):
    """A policy cannot be read, or is not valid. The message names the file and the line."""


class InternalError(Error):
    """A bug in cmdscan. The module can still be used."""
