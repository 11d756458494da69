from formscout.web.translation import translator
from recognition.matching.explaining import PLACES, SHAPES, SMALL_DETAILS, feature_in_words
from recognition.topics.folder import load_topic, topic_names


def test_every_sentence_of_evidence_has_its_chinese():
    features = [f"{zone}{detail}" for zone in PLACES for detail in (":bus", ":keyword")]
    features += [f"{zone}=word" for zone in ("label", "name", "button", "form", "heading", "markup", "title")]
    features += ["opening=word", "page=word"]
    features += [f"{zone}:type_date" for zone in ("anchor", "field", "fields", "choice")]
    features += [f"shape:{shape}" for shape in SHAPES]
    features += ["count:text>1", "count:text=0", "method:get", "method:none", "has:date", "about:tour"]
    topics = [load_topic(name) for name in topic_names()]
    sentences = {feature_in_words(topic, name) for topic in topics for name in [*features, *topic.rules]}
    missing = {sentence for sentence in sentences | {SMALL_DETAILS} if translator("zh").retell(sentence) == sentence}
    assert not missing, "".join(f'\nmsgid "{message}"\nmsgstr ""\n' for message in sorted(missing))


def test_a_forms_own_words_are_quoted_as_they_are():
    told = translator("zh").reason_in_words("context -0.4: it has “{x} 2” on the button")
    assert told == ("-0.4", "context", "按钮上有“{x} 2”")
    assert translator("zh").reason_in_words("roles +1.0: a user's {own} rule 1")[2] == "a user's {own} rule 1"
