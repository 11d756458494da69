"""A request as a command for a POSIX shell."""

import re
from shlex import quote

from recognition.forms.request import FormRequest

_UNSAFE_FOR_PRINTF = re.compile(rb"[^ -~]|[%\\]|^-")


def curl_command(request: FormRequest) -> str:
    """Return one line of printable ASCII, so that neither the terminal nor its encoding can change what is sent."""
    words = ["curl", "--globoff", request.url]
    for name, value in request.headers.items():
        words += ["-H", f"{name}: {value}"]
    if request.method == "GET":
        return " ".join(map(quote, words))
    if re.fullmatch(rb"[ -~]*", request.body):
        return " ".join(map(quote, [*words, "--data-raw", request.body.decode()]))
    escaped = _UNSAFE_FOR_PRINTF.sub(lambda byte: b"\\%03o" % byte[0][0], request.body).decode()
    return f"printf {quote(escaped)} | " + " ".join(map(quote, [*words, "--data-binary", "@-"]))
