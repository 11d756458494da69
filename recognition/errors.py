class InputError(ValueError):
    """A mistake in what the user gave. Its message is one line that names the mistake.

    Values that are given apart, as in `InputError("no topic {name}", name=name)`, let the web pages translate it.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message.format(**values) if values else message)
        self.message = message
        self.values = values


class UnreadablePage(InputError):
    """Input that cannot be judged, which is not the same as a page without a form."""

    def __init__(self, cause: str, message: str, /, **values: object) -> None:
        super().__init__(message, **values)
        self.cause = cause  # empty, not_html, too_large or too_deep
