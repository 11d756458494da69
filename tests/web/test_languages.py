import re
from pathlib import Path
from string import Formatter

import formscout.web
from formscout.web.language import catalogue, detail_in_words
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


def test_a_change_is_told_in_the_readers_language():
    told = {
        "return_date added: 返程 {a}; origin removed": "新增返程日期：返程 {a}；删除了出发地",
        "action: /a → /b": "提交地址：/a → /b",
        "unreachable for 7 nights: http_503": "连续 7 晚无法访问：HTTP 503",
        "the page no longer has the form": "页面上已没有该表单",
        "something {else}": "something {else}",
    }
    assert {detail: detail_in_words("zh", detail) for detail in told} == told
    assert detail_in_words("en", "return_date removed; method: get → post") == "Return date removed; method: get → post"
