import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.meanings import CLEARLY, figures_of, held_out_sentences
from recognition.meaning.meanings import Meaning, cues_of, meanings_of


def test_most_sentences_that_were_written_apart_are_understood():
    figures = figures_of(held_out_sentences())
    assert figures["the likeliest right"] >= 0.85
    assert figures["all meanings right"] >= 0.85
    assert figures["right when clear"] >= 0.95
    assert figures["outages clearly taken for ended sales"] <= 0.01


@pytest.mark.parametrize(
    "sentence",
    [
        "Web ticket sales are paused until 9 May.",
        "You cannot book online tonight because of maintenance.",
        "系统升级期间暂停网上售票，请到窗口购票",
        "Der Ticketshop ist vorübergehend nicht erreichbar.",
    ],
)
def test_a_pause_is_not_taken_for_ended_sales(sentence):
    (meanings,) = meanings_of([sentence])
    assert Meaning.OUTAGE in meanings
    assert meanings.get(Meaning.NO_ONLINE, 0) < CLEARLY


@pytest.mark.parametrize(
    "sentence",
    [
        "With the upgrade at 21:00 on 4 July, online ticket sales are permanently discontinued.",
        "系统升级后，本站自6月1日18时起不再提供网上售票",
    ],
)
def test_an_ending_with_a_time_and_an_upgrade_is_no_outage(sentence):
    assert meanings_of([sentence])[0].keys() == {Meaning.NO_ONLINE}


def test_near_misses_are_no_way_to_buy():
    sentences = [
        "Follow us on WeChat for the latest news.",
        "For lost property, call 01632 960777.",
        "Souvenirs can be bought in our online gift shop.",
        "Refunds are made at the ticket office.",
    ]
    assert meanings_of(sentences) == [{}] * len(sentences)


def test_cues_are_found_in_any_language():
    assert cues_of("Ticket sales are temporarily suspended") >= {"ticket", "buy", "passing", "suspended"}
    assert cues_of("系統維護，暫停售票") >= {"ticket", "buy", "passing", "suspended"}
    assert "passing" not in cues_of("Online sales have ended")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(max_size=40), max_size=5))
def test_any_text_gets_an_answer(sentences):
    answers = meanings_of(sentences)
    assert len(answers) == len(sentences)
    assert all(0.5 < chance <= 1 for meanings in answers for chance in meanings.values())


def test_a_plain_ending_of_online_sales_is_clear():
    sentences = ["本站已停止网上售票", "Online sales have stopped.", "Der Onlineverkauf ist beendet."]
    assert all(meanings[Meaning.NO_ONLINE] >= CLEARLY for meanings in meanings_of(sentences))
