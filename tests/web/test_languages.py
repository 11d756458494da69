import ast
import re
from importlib import import_module
from pathlib import Path
from string import Formatter

from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

import formscout.web
from crawler.frontier.reasons import Reason
from crawler.monitor.doubts import Check
from formscout.web.translation import catalogue, translator
from recognition.verdict import Purpose
from storage import outcomes
from storage.crawl.offers import SELLS
from storage.events import PHRASES, Code
from tests.web.documents import texts

ROOT = Path(formscout.web.__file__).parents[2]
SOURCES = [("**.py", "python"), ("jinja/*", "jinja2.ext:babel_extract")]
# Functions that take a message, and which of their arguments it is.
KEYWORDS = DEFAULT_KEYWORDS | {"refusal": (3,), "HTTPException": (2,)}
# Where the errors are raised that the pages show.
RAISING = """crawler/monitor/correcting crawler/seeds/formats crawler/seeds/markup crawler/seeds/workbooks
    formscout/calling/form_request formscout/inputs/filters formscout/inputs/moments formscout/output/totals
    formscout/web/marking formscout/web/pages/sheets formscout/web/trying recognition/forms/filling
    recognition/forms/journeys recognition/page recognition/text/text_tables storage/reader/history"""


def test_the_browser_chooses_until_the_reader_does(site):
    chinese = {"Accept-Language": "fr, zh-CN;q=0.9, en;q=0.8"}
    assert texts(site.get("/runs"), "//h1") == ["Runs"]
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["运行"]
    site.get("/?lang=en")
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["Runs"]


def all_messages(openapi):
    found = extract_from_dir(ROOT / "formscout/web", SOURCES, {"jinja/*": {"silent": "false"}}, KEYWORDS)
    messages = {message for _, _, message, _, _ in found}
    for operation in (path["get"] for path in openapi["paths"].values()):
        parts = (operation, *operation.get("parameters", ()))
        messages |= {part["description"] for part in parts if "description" in part}
    return messages | set(PHRASES.values()) | set(map(str, Check))


def test_no_message_lacks_its_chinese(site):
    messages = all_messages(site.get("/openapi.json").json())
    assert {"Skip to the content", "There is nothing at this address."} <= messages
    chinese = catalogue("zh")
    missing = [message for message in messages if not (message in chinese and chinese[message].string)]
    assert not missing, "".join(f'\nmsgid "{message}"\nmsgstr ""\n' for message in missing)


def example_of(node, constants):
    """Return a text that the expression could give."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(example_of(part, constants) for part in parts)
        case ast.FormattedValue(value=part) | ast.IfExp(body=part):
            return example_of(part, constants)
        case ast.Name(id=name) if name.isupper():
            return str(constants[name])
    return "7"


def test_no_error_that_the_pages_show_lacks_its_chinese():
    sentences = [
        example_of(call.args[-1], vars(import_module(name.replace("/", "."))))
        for name in RAISING.split()
        for call in ast.walk(ast.parse((ROOT / f"{name}.py").read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("InputError", "UnreadablePage")
    ]
    assert len(sentences) > 40
    assert [one for one in sentences if translator("zh").retell(one) == one] == []


def constants(owner):
    return {code for name, code in vars(owner).items() if name.isupper() and isinstance(code, str)}


def test_every_code_has_a_name_in_both_languages():
    english, chinese = ({(one.context, one.id) for one in catalogue(name) if one.context} for name in ("en", "zh"))
    assert english == chinese
    codes = {
        "cause": constants(outcomes) - outcomes.SUCCESSES | {"form_missing"},
        "event": [code.kind for code in Code],
        "reason": constants(Reason),
        "purpose": Purpose,
        "sells": SELLS,
        "sentence": SELLS,
    }
    assert {(kind, code) for kind in codes for code in codes[kind]} - chinese == set()
    assert [translator(name).name_of("language", "zh-Hant") for name in ("en", "zh")] == [
        "Traditional Chinese",
        "繁体中文",
    ]
    assert translator("zh").name_of("language", "no such") == "no such"


def test_translations_keep_their_blanks():
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    for message in catalogue("zh"):
        if message.pluralizable:
            assert blanks(message.string[0]) == blanks(message.id[1])
        else:
            assert blanks(message.string) == blanks(message.id)


def test_mistakes_are_explained_in_chinese(site):
    site.get("/?lang=zh")
    queries = ("since=soon", "since=01/02/2026", "status=x", "min_score=2", "site=:", "after=x", "limit=0")
    replies = [site.get(f"/results?{query}") for query in queries]
    replies += [site.get(f"/sites?{query}") for query in ("sells=x", "where=x", "check=x", "verdict=x")]
    files = {"a.xlsx": b"PK\3\4", "a.xls": b"<html>", "a.csv": b"Name,Site\nA,x", "a.py": b"0", "a.png": b"\x89PNG\0\0"}
    replies += [site.post("/sheets", files={"file": file}) for file in files.items()]
    replies += [site.put("/"), site.post("/try", data={"html": "<b>" * 5000}), site.get("/digest?profile=%00")]
    for reply in replies:
        (message,) = texts(reply, "//*[@role='alert']", reply.status_code)
        assert re.search("[一-鿿]{2}", message) and not re.search(r"\b[a-z]+ [a-z]+\b", message), message
    preview = site.post("/sheets", files={"file": ("a.csv", "Name,Site\nA,a.test\nB,\n")}, follow_redirects=True)
    assert texts(preview, "//details/p") == ["第 3 行：缺少网址"]
    assert translator("zh").retell("'status' is not a kind: choose from {x} and all").startswith("“status”")
    assert texts(site.get("/results?limit=501"), "//*[@role='alert']", 400) == ["limit 不能大于 500"]
    assert site.get("/api/results?min_score=2").json() == {"detail": "a score is a number from 0 to 1"}
