import re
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
from storage.events import KIND_OF, PHRASES
from tests.web.documents import texts

ROOT = Path(formscout.web.__file__).parents[2]
SOURCES = [("**.py", "python"), ("jinja/*", "jinja2.ext:babel_extract")]
# Functions that take a message, and which of their arguments it is.
KEYWORDS = DEFAULT_KEYWORDS | {"refusal": (3,), "HTTPException": (2,), "InputError": (1,)}
TERMINAL_ONLY = {"access.py", "server.py"}


def test_the_browser_chooses_until_the_reader_does(site):
    chinese = {"Accept-Language": "fr, zh-CN;q=0.9, en;q=0.8"}
    assert texts(site.get("/runs"), "//h1") == ["Runs"]
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["运行"]
    site.get("/?lang=en")
    assert texts(site.get("/runs", headers=chinese), "//h1") == ["Runs"]


def all_messages(openapi):
    found = extract_from_dir(ROOT / "formscout/web", SOURCES, {"jinja/*": {"silent": "false"}}, KEYWORDS)
    messages = {message for file, _, message, _, _ in found if file not in TERMINAL_ONLY}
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


def constants(owner):
    return {code for name, code in vars(owner).items() if name.isupper() and isinstance(code, str)}


def test_every_code_has_a_name_in_both_languages():
    english, chinese = ({(one.context, one.id) for one in catalogue(name) if one.context} for name in ("en", "zh"))
    assert english == chinese
    codes = {
        "cause": constants(outcomes) - outcomes.SUCCESSES | {"form_missing"},
        "event": KIND_OF.values(),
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
    replies += [site.put("/"), site.post("/try", data={"html": "<b>" * 5000}), site.get("/digest?profile=%00")]
    for reply in replies:
        (message,) = texts(reply, "//*[@role='alert']", reply.status_code)
        assert re.search("[一-鿿]{2}", message), message
    assert texts(site.get("/results?limit=501"), "//*[@role='alert']", 400) == ["limit 不能大于 500"]
    assert site.get("/api/results?min_score=2").json() == {"detail": "a score is a number from 0 to 1"}
