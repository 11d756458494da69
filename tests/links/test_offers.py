import pytest

from recognition.findings import Promise
from recognition.page import parse_page
from recognition.selling.leads import leads_on
from recognition.topics.folder import load_topic

HOME, VENDOR = "http://bus.test/", "http://vendor.test/s?id=3"
TOPIC = load_topic("ticketing")


@pytest.mark.parametrize(
    ("markup", "relation"),
    [
        ('<iframe src="{}&PHPSESSID=a1"></iframe>', "frame"),
        ("<script>document.write('<iframe src=\"{}\"></iframe>')</script>", "frame"),
        ('<a href="{}">网上购票</a>', "link"),
        ('<a href="{}"><img alt="Osta liput"></a>', "link"),
        ('<a href="{}"><img src="/images/btn_goupiao.gif"></a>', "link"),
        ('<a href="{}"><img src="/tickets/logo.gif"></a>', None),
        ('<a href="{}"><img src="/ticket.gif" alt="Blue Lines"></a>', None),
        ('<p>You can buy tickets <a href="{}">here</a>.</p>', "link"),
        ('<ul><li><a href="/p">Partners</a><li><a href="{}">Tickets</a></ul>', "link"),
        ('<iframe src="{}" width="1" height="1"></iframe>', None),
        ('<a href="{}">Blue Bus Lines</a>', None),
        ('<a href="{}">Book a hotel</a>', None),
        ('<div>友情链接：<a href="{}">火车票预订</a></div>', None),
        ('<div><h4>Useful links</h4><ul><li><a href="{}">Train tickets</a></ul></div>', None),
        ('<td><p>欢迎</p><h4>友情链接</h4><a href="/a">交通厅</a><a href="{}">汽车票网上订票</a>', None),
        ('<table><tr><td>Hallo<tr><td><b>Unsere Partner</b><tr><td><a href="{}">Tickets buchen</a></table>', None),
        ('<h4>Partners</h4><a href="/a">Hill Buses</a><h4>Travel</h4><a href="{}">Buy tickets</a>', "link"),
        ('<h4>Partners</h4><a href="/a">Hill Buses</a><p>Going far? <a href="{}">Buy tickets</a>', "link"),
        ('<ul class="friend-links"><li><a href="{}">Train tickets</a></ul>', None),
    ],
)
def test_an_offer_is_a_frame_or_a_link_whose_words_offer_the_topic(markup, relation):
    offered = leads_on(parse_page(f"<body>{markup.format(VENDOR)}", url=HOME), TOPIC)
    assert [(link.url, link.relation) for link in offered] == [(VENDOR, relation)] * bool(relation)


def test_a_reworded_link_is_still_there_but_not_one_among_partners():
    def is_linked(markup):
        leads = leads_on(parse_page(f"<body>{markup}", url=HOME), TOPIC, VENDOR.__eq__)
        return (VENDOR, Promise.NOTHING) in [(lead.url, lead.promise) for lead in leads]

    assert is_linked(f'<a href="{VENDOR}">Off we go</a>')
    assert not is_linked(f'<div>Partners: <a href="{VENDOR}">Off we go</a></div>')
    assert not is_linked('<a href="http://vendor.test/">Buy tickets</a>')
