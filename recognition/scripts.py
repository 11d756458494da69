"""The scripts that stand in a page, which are read but never run."""

import re
from functools import cached_property
from itertools import islice

from lxml.etree import _Element as Element

from recognition.page import Page, fact

_MOST_FUNCTIONS, _LONGEST_FUNCTION = 60, 1600  # that are looked up on a page; characters that are read of each
_MOST_MENTIONS = 50
_STATEMENT = 400  # characters that are read after a script names an element
_SELECTOR = re.compile(r"""['"][#.]?([\w-]{1,80})['"]|[#.]([\w-]{1,80})(?=\s*,\s*[#.]|['"])""")
_NEXT_STATEMENT = re.compile(r"""[;\n]\s*(?:(?:\$|jQuery)\(\s*['"]|laydate|flatpickr|new )""")


class Scripts:
    """A page's script elements, and what their code says about an element or in a function."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._functions: dict[str, str] = {}

    @cached_property
    def elements(self) -> list[Element]:
        return list(self._root.iter("script"))

    @cached_property
    def text(self) -> str:
        return "\n".join([script.text or "" for script in self.elements])

    def about(self, element: Element) -> list[str]:
        """Return the code that follows each mention of the element's id, name or class, the most specific first."""
        names = [element.get("id"), element.get("name"), *element.get("class", "").split()[:10]]
        if element.tag == "form":
            names.append("form")
        starts = (start for name in names if name for start in self._mentions.get(name, ()))
        pieces = (self.text[start : start + _STATEMENT] for start in islice(starts, _MOST_MENTIONS))
        return [_NEXT_STATEMENT.split(piece, maxsplit=1)[0] for piece in pieces]

    def function(self, name: str) -> str:
        """Return the start of the function's code, or nothing if it is not in the page."""
        if name not in self._functions and len(self._functions) < _MOST_FUNCTIONS:
            start = max(self.text.find(f"function {name}("), self.text.find(f"function {name} ("))
            code = self.text[start + 1 : start + _LONGEST_FUNCTION] if start >= 0 else ""
            self._functions[name] = code.partition("\nfunction ")[0]
        return self._functions.get(name, "")

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        mentions: dict[str, list[int]] = {}
        for selector in _SELECTOR.finditer(self.text):
            mentions.setdefault(selector[1] or selector[2], []).append(selector.end())
        return mentions


@fact
def scripts_of(page: Page) -> Scripts:
    return Scripts(page.root)
