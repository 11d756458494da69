"""What a form of the topic is for: a sale, a look at times and routes, or a request that a person answers."""

from recognition.meaning.cues import cues_for
from recognition.meaning.loaded_scripts import kinds_in_scripts
from recognition.meaning.meanings import Meaning, meanings_of
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.platforms import PAYMENTS
from recognition.topics.topic import Topic
from recognition.verdict import Description, Purpose

_SENTENCES_ASKED = 60
_LOOKING_UP = ("timetable", "lookup")


def purpose_of(page: Page, topic: Topic, description: Description) -> Purpose:
    controls = [control for control in description["controls"] if control["kind"] != "hidden"]
    labels = " | ".join(control["label"] or "" for control in controls)
    cues, asks = cues_for(topic), topic.vocabulary.cues(labels) | {control["kind"] for control in controls}
    takes_payment = "checkout" in cues.of(labels) or PAYMENTS in kinds_in_scripts(page)
    reaches_a_person = asks & {"email", "phone", "tel", "message"} or "messenger" in cues.of(labels)
    if reaches_a_person and not takes_payment:
        return Purpose.REQUEST
    text = text_of(page)
    asked = [one for one in text.main if not cues.if_telling(one).isdisjoint(("buy", "ticket", "pay"))]
    lasting = [one for one in asked[:_SENTENCES_ASKED] if cues.of(one).isdisjoint(("passing", "suspended"))]
    said = {meaning for meanings in meanings_of(lasting) for meaning in meanings}
    if Meaning.NO_ONLINE in said and Meaning.ONLINE not in said:
        return Purpose.LOOKUP
    titles = [cues.of(one) for one in (page.title[:200], *text.headings[:5])]
    around = cues.of(labels).union(*titles)
    pays_online = any(cues.of(one) >= {"pay", "online"} and "negation" not in cues.of(one) for one in lasting)
    if Meaning.ONLINE in said or pays_online or not around.isdisjoint(("buy", "checkout")) or "passengers" in asks:
        return Purpose.SALE
    if any("ticket" in one and one.isdisjoint(_LOOKING_UP) for one in titles) and "lookup" not in around:
        return Purpose.SALE
    has_date = any(control["role"] == "date" for control in controls)
    return Purpose.SALE if around.isdisjoint(_LOOKING_UP) and (has_date or "ticket" in around) else Purpose.LOOKUP
