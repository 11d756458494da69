import re
from pathlib import Path
from string import Formatter

import formscout.web
from formscout.web.language import catalogue
from tests.web.documents import texts

FOLDER = Path(formscout.web.__file__).parent


def test_the_browser_chooses_until_the_reader_does(site):
    chinese = {"Accept-Language": "fr, zh-CN;q=0.9, en;q=0.8"}
    assert texts(site.get("/runs"), "//h1") == ["Runs"]
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["运行"]
    site.get("/?lang=en")
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["Runs"]


def test_every_phrase_and_code_is_in_chinese(site):
    chinese = catalogue("zh")
    phrases = {phrase for file in FOLDER.glob("jinja/*") for phrase in re.findall(r"\b_\('([^']+)'", file.read_text())}
    for operation in (path["get"] for path in site.get("/openapi.json").json()["paths"].values()):
        phrases |= {part["description"] for part in (operation, *operation["parameters"]) if "description" in part}
    assert phrases - chinese["phrases"].keys() == set()
    for group, codes in catalogue("en").items():
        assert codes.keys() == chinese[group].keys()


def test_translations_keep_their_blanks():
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    for english, chinese in catalogue("zh")["phrases"].items():
        assert blanks(chinese) == blanks(english)
