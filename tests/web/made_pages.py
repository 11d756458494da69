"""Pages, doubts and notices for the tests."""

from recognition.hosts import host_of
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from storage.reader.posts import record_items
from storage.reviews import Doubt, keep_doubt
from storage.schema import now

TICKETS = """<html><head><meta charset="gbk"><title>青河汽车客运网上售票</title></head><body>
<h1>青河汽车客运</h1>
<form action="/banci"><h2>班次查询</h2><input type="hidden" name="token" value="secret">
<p>出发地 <input name="start"></p><p>目的地 <select name="end"><option>请选择<option>北京</select></p>
<p>乘车日期 <input name="date" placeholder="年-月-日"></p><input type="submit" value="查询车票"></form>
<div><h2>通知公告</h2><ul><li><a href="/n/1">关于春运期间增开班次的通知</a> 2026-01-05</li>
<li><a href="/n/2">南站售票厅调整营业时间的公告</a> 2026-01-03</li>
<li><a href="/n/3">学生票优惠办法下月起调整</a> 2026-01-02</li></ul></div></body></html>"""


def add_doubt(database, url, score, title="A doubtful page", html=TICKETS, result_id=None):
    """The threshold is 0.5."""
    form = judge(parse_page(html), load_topic("ticketing")).best
    doubt = Doubt(host_of(url), form.fingerprint, url, title, score, 0.5, html, form.signature)
    with database.write() as connection:
        keep_doubt(connection, "ticketing", doubt, result_id)


def add_notices(database, origin="https://keyun.test"):
    notices = {"Student fares cut": "Fares", "Winter timetable": "Timetables", "Night buses return": "Timetables"}
    items = [
        {
            "title": title,
            "url": f"{origin}/{n}",
            "path": ["Notices", topic],
            "kind": "notice",
            "date": f"2026-03-0{4 - n}",
        }
        for n, (title, topic) in enumerate(notices.items(), 1)
    ]
    with database.write() as connection:
        record_items(connection, "ticketing", "keyun.test", origin, items, now())
