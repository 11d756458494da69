class InputError(ValueError):
    """A mistake in what the user gave. Its message is one line that names the mistake.

    One that the web pages can show has its Chinese in formscout/web/locales/zh/errors.po.
    """


class UnreadablePage(InputError):
    """Input that cannot be judged, which is not the same as a page without a form."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause  # empty, not_html, too_large or too_deep
