import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognition.learning.fitting import fit_texts
from recognition.text.classifier import Text, TextClassifier
from recognition.text.vocabulary import Vocabulary
from recognition.text.words import fold, plain


@pytest.mark.parametrize(
    ("one", "other"), [("İZMİR", "izmir"), ("臺中", "台中"), ("出 发 地", "出發地"), ("Ｌódź", "lodz"), ("ﾊﾞｽ", "バス")]
)
def test_spellings_of_one_word_fold_alike(one, other):
    assert fold(one) == fold(other)
    assert plain(one) == plain(other)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    texts = [Text("we are closed today"), Text("closed for repairs"), Text("open all day", ["open"]), Text("now open")]
    file = tmp_path_factory.mktemp("weights") / "weights.npz"
    fit_texts(["closed", "open"], texts, [["closed"], ["closed"], ["open"], ["open"]], ngrams=10, marks=1).save(file)
    return TextClassifier.load(file)


def test_a_saved_classifier_tells_texts_that_it_has_not_seen(classifier):
    assert classifier.chances([Text("Closed!"), Text("OPEN late")]).argmax(axis=1).tolist() == [0, 1]
    assert classifier.chances([]).shape == (0, 2)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_text_is_judged_alike_in_any_company(classifier, words):
    texts = [Text(text) for text in words]
    assert classifier.chances(texts)[-1] == pytest.approx(classifier.chances(texts[-1:])[0])


@pytest.mark.parametrize(
    ("text", "cues"), [("网上 售票", {"online"}), ("信息见网上，售票在窗口。", set()), ("网上、售票", set())]
)
def test_a_phrase_without_spaces_does_not_run_on_into_the_next_clause(text, cues):
    assert Vocabulary({"online": ["网上售票"]}).cues(text) == cues
