from dataclasses import replace

import pytest

from crawler.links.model import LinkModel
from recognition.learning.link_words import link_cues
from recognition.links.promises import LinkWords
from recognition.text.vocabulary import Vocabulary
from recognition.topics.folder import BUILT_IN, load_topic, read_toml

TICKETING = load_topic("ticketing")
ACTIONS = ("login", "register", "recover", "contact")


def words_for(keyword, *kindred):
    vocabulary = Vocabulary({"keyword": [keyword]}, {cue: ["keyword"] for cue in kindred})
    return LinkWords(replace(TICKETING, vocabulary=vocabulary, link_cues=link_cues(kindred), link_words={}, modes=[]))


@pytest.fixture(scope="module")
def by_action():
    return {action: words_for(action, action) for action in ACTIONS}


def test_forty_languages_have_the_actions_and_tickets():
    actions, travel = (read_toml(BUILT_IN / "links" / name) for name in ("actions.toml", "travel.toml"))
    whole = [name for name in actions if actions[name].keys() >= set(ACTIONS) and "ticket" in travel.get(name, {})]
    assert len(whole) >= 40


@pytest.mark.parametrize(
    "menu",
    [
        ("Sign in", "Create an account", "Forgot your login?", "Write to us"),
        ("/user/LogOn.aspx", "/createaccount.php", "/login/lostpassword", "/contactform"),
        ("Bejelentkezés", "Regisztráció", "Elfelejtett jelszó", "Kapcsolatfelvétel"),
        ("Σύνδεση", "Εγγραφή", "Ξεχάσατε τον κωδικό;", "ΕΠΙΚΟΙΝΩΝΙΑ"),
        ("تسجيل الدخول", "إنشاء حساب", "هل نسيت كلمة المرور؟", "اتصل بنا"),
        ("Prisijungti", "Registruotis", "Pamiršote slaptažodį?", "Kontaktai"),
        ("ログイン", "新規会員登録", "パスワードをお忘れの方", "お問い合わせ"),
    ],
)
def test_each_action_prefers_its_own_link(by_action, menu):
    for action, own in zip(ACTIONS, menu, strict=True):
        promise = by_action[action].promise
        assert promise(own) > 0.6 > max(promise(other) for other in menu if other != own)


def test_vaguer_words_come_second_and_misleading_ones_last(by_action):
    promise = by_action["login"].promise
    assert promise("Log in") > promise("Mina sidor") > promise("Shoes") > promise("/account/logout")
    assert by_action["register"].promise("Sign up for our newsletter") <= 0


def test_a_links_promise_follows_its_words():
    words = LinkWords(TICKETING)
    assert words.promise("网上购票") > words.promise("Travel") > words.promise("Lorem") == 0 > words.promise("/privacy")
    labels = [
        "Jegyvásárlás",
        "Pirkti bilietą",
        "خرید بلیط",
        "จองตั๋ว",
        "Κράτηση εισιτηρίων",
        "/bussbiljetter",
        "승차권 예매",
    ]
    assert all(map(words.offers, labels))
    others = ["All rights reserved", "Address book", "FaceBook", "Automobiles", "电子发票", "在线投票", "门票预订"]
    assert not any(map(words.offers, others))


def test_a_keyword_counts_inside_a_longer_word():
    assert words_for("Termin").promise("/onlineterminvergabe") > 0.6


def test_a_words_other_forms_share_what_was_learned():
    model = LinkModel(TICKETING, {"zorkulu": 2.0})
    assert model.chance(-3, model.words.read("Zorkulum")[1]) > 3 * model.chance(-3, model.words.read("Other")[1])
