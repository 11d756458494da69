import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.seeds.seed import seeds_in

A, B = "https://www.a.test/", "https://www.b.test/"
TYPED = {
    " HTTP://WWW.A.TEST ": ["http://www.a.test/"],
    "http：／／www．a．test": ["http://www.a.test/"],
    "ｗｗｗ。ａ。ｔｅｓｔ": [A],
    "http:// www. a.test": ["http://www.a.test/"],
    "http//www.a.test": ["http://www.a.test/"],
    "http:\\\\www.a.test\\gp": ["http://www.a.test/gp"],
    "http://https://www.a.test": ["http://www.a.test/"],
    "网址：www.a.test": [A],
    "官网www.a.test备用": [A],
    "官网。www.a.test。备用": [A],
    "详见http://www.a.test。": ["http://www.a.test/"],
    "Web:a.test": ["https://a.test/"],
    "1.www.a.test": [A],
    "홈페이지 www.a.test입니다": [A],
    "Сайт: www.a.test (старый)": [A],
    "www.a.test（备用）": [A],
    "www.a.test(old)": [A],
    "www.a.test/(old)": [A],
    "www.a.test/gp(备用)": [A + "gp"],
    "www.a.test/gp.html已失效": [A + "gp.html"],
    "【www.a.test】": [A],
    "(www.a.test/x).": [A + "x"],
    "\u200ewww.a.test\u200b": [A],
    "www.a.test:8080/x？id=3": ["https://www.a.test:8080/x?id=3"],
    "www.a.test/购票": [A + "%E8%B4%AD%E7%A5%A8"],
    "www.a.test/wiki/Bus_(line)": [A + "wiki/Bus_(line)"],
    "www.a.test/q?to=1,2;3&back=http://www.b.test/": [A + "q?to=1,2;3&back=http://www.b.test/"],
    "www.a.test；www.b.test": [A, B],
    "www.a.test/www.b.test": [A, B],
    "www.a.test或www.b.test": [A, B],
    "www.a.test/x,www.b.test": [A + "x", B],
    "旧：www.a.test/x新：www.b.test": [A + "x", B],
    "www.a.test # old\nwww.b.test": [A, B],
    "a.test,b.test": ["https://a.test/", "https://b.test/"],
    "münchen-bus.de": ["https://xn--mnchen-bus-9db.de/"],
    "网址：客运.中国": ["https://xn--ubt472j.xn--fiqs8s/"],
    "http://jr東日本.jp/": ["http://xn--jr-7t7du0c2j.jp/"],
    "www.東京bus.jp": ["https://www.xn--bus-dm9di64i.jp/"],
    "उदाहरण.भारत": ["https://xn--p1b6ci4b4b3a.xn--h2brj9c/"],
    "http://பேருந்து.in": ["http://xn--rlchfy9fc1b1c.in/"],
    "автобус.рф": ["https://xn--80acc2cqdj.xn--p1ai/"],
    "#http://www.a.test/#": ["http://www.a.test/"],
    "Alder Bus#https://www.a.test/##Our site": [A],
    "www.a.test#https://www.a.test/#": [A],
    "https://www.a.test/#/book#top": [A + "#/book#top"],
    "#1 Coaches www.a.test": [A],
    "www.96520.中国": ["https://www.96520.xn--fiqs8s/"],
    "http://ann:secret@a.test/": ["http://a.test/"],
    "http://10.0.0.7:8080": ["http://10.0.0.7:8080/"],
    "www.a.test 邮箱：li.cn@mail.b.test": [A],
}
NO_ADDRESS = [
    "暂无",
    "无。待建",
    "n/a",
    "k.A.",
    "-",
    "3.14",
    "0571-8888.1234",
    "www.",
    "http://",
    "ftp://www.a.test",
    "a@b.cn",
]


@pytest.mark.parametrize("text", TYPED)
def test_an_address_is_found_as_people_type_it(text):
    assert [seed.url for seed in seeds_in(text)] == TYPED[text]


@pytest.mark.parametrize("text", NO_ADDRESS)
def test_other_text_is_no_address(text):
    assert seeds_in(text) == []


@given(st.text("网址官备用ホーム사이트：（）【】， "), st.text("网址官备用ホーム사이트：（）【】， "))
def test_words_around_an_address_do_not_change_it(label, remark):
    assert [seed.url for seed in seeds_in(f"{label}www.a.test{remark}")] == [A]
