"""What a form of the topic is for: a sale, a look at times and routes, or a request that a person answers."""

from recognition.meaning.cues import cues_for
from recognition.meaning.meanings import Meaning, meanings_of
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import Description, Purpose

_SENTENCES_ASKED = 60


def purpose_of(page: Page, topic: Topic, description: Description) -> Purpose:
    controls = [control for control in description["controls"] if control["kind"] != "hidden"]
    labels = " | ".join(control["label"] or "" for control in controls)
    cues, asks = cues_for(topic), topic.vocabulary.cues(labels) | {control["kind"] for control in controls}
    if not asks.isdisjoint(("email", "phone", "tel", "message")) and "checkout" not in cues.of(labels):
        return Purpose.REQUEST
    text = text_of(page)
    asked = [one for one in text.main if not cues.if_telling(one).isdisjoint(("buy", "ticket", "pay"))]
    lasting = [one for one in asked[:_SENTENCES_ASKED] if cues.of(one).isdisjoint(("passing", "suspended"))]
    said = {meaning for meanings in meanings_of(lasting) for meaning in meanings}
    if Meaning.NO_ONLINE in said and Meaning.ONLINE not in said:
        return Purpose.LOOKUP
    around = cues.of(labels).union(*map(cues.of, [page.title[:200], *text.headings[:5]]))
    if "season" in cues.of(page.title[:200]) and "buy" not in cues.of(labels):
        return Purpose.REQUEST
    pays_online = any(cues.of(one) >= {"pay", "online"} and "negation" not in cues.of(one) for one in lasting)
    if Meaning.ONLINE in said or pays_online or not around.isdisjoint(("buy", "checkout")) or "passengers" in asks:
        return Purpose.SALE
    names_no_day = "ticket" not in around and all(control["role"] != "date" for control in controls)
    return Purpose.LOOKUP if names_no_day or not around.isdisjoint(("timetable", "lookup")) else Purpose.SALE
