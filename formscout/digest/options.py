"""What the reader's commands share."""

import re
from collections.abc import Sequence
from typing import Annotated

import typer

from formscout.inputs.filters import select_results
from recognition.errors import InputError
from recognition.interests.tree import TopicPath, as_path

ProfileOption = Annotated[str, typer.Option(metavar="NAME", help="Whose interests.")]
_SEPARATOR = re.compile("[/>›／＞]")


def path_text(path: Sequence[str]) -> str:
    return " / ".join(path)


def typed_site(text: str) -> str:
    """Return the site of a domain, host or URL, as the results name it."""
    site = select_results(site=text).site
    if not site:
        raise InputError("name a site, such as example.com")
    return site


def typed_path(text: str) -> TopicPath:
    """Topics with / or > between them."""
    return as_path(_SEPARATOR.split(text))
