"""What a form of the topic is for: a sale, a look at times and routes, or a request that a person answers."""

from recognition.meaning.meanings import Meaning, cues_of, meanings_of
from recognition.meaning.sentences import text_of
from recognition.meaning.signs import sign_words
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import Description, Purpose

_SENTENCES_ASKED = 60


def purpose_of(page: Page, topic: Topic, description: Description) -> Purpose:
    controls = [control for control in description["controls"] if control["kind"] != "hidden"]
    labels = " | ".join(control["label"] or "" for control in controls)
    asks_how_to_answer = not topic.vocabulary.cues(labels).isdisjoint(("email", "phone", "message"))
    cues = sign_words(topic).cues
    if asks_how_to_answer and "pay" not in cues(labels):
        return Purpose.REQUEST
    text = text_of(page)
    asked = [one for one in text.main if not cues_of(one).isdisjoint(("buy", "ticket"))][:_SENTENCES_ASKED]
    lasting = [one for one in asked if cues_of(one).isdisjoint(("passing", "suspended"))]
    said = {meaning for meanings in meanings_of(lasting) for meaning in meanings}
    if Meaning.NO_ONLINE in said and Meaning.ONLINE not in said:
        return Purpose.LOOKUP
    around = cues(labels).union(*map(cues, [page.title[:200], *text.headings[:5]]))
    speaks_of_buying = Meaning.ONLINE in said or not around.isdisjoint(("buy", "pay"))
    return Purpose.LOOKUP if "timetable" in around and not speaks_of_buying else Purpose.SALE
