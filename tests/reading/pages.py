"""One ticket site's home page, laid out in the ways that such sites are."""

from zlib import crc32

from recognition.blocks.block_tree import page_items
from recognition.page import parse_page

URL = "http://keyun.test/"
LISTS = {
    "班次调整": ["清江至松溪末班车推迟发车", "白鹭湾早班车改由北站发车", "云岭方向每日增开两个直达班次"],
    "票价信息": ["学生凭学生证购票可享八折优惠", "省际班线燃油附加费下调两元", "儿童票改按年龄计算的通知"],
    "人才招聘": ["总站招聘站务员若干名的启事", "大客车驾驶员岗位长期招聘", "检修工岗位面试名单已经公布"],
}
MENU = "".join(f'<a href="/m{n}">{name}</a> ' for n, name in enumerate(["首页", "网上订票", "公司简介", "联系我们"]))
# A list's frame, and one of its rows.
LAYOUTS = {
    "html5": ("<section><h2>{topic}</h2><ul>{rows}</ul></section>", "<li>{link} <time>{day}</time></li>"),
    "divs": (
        '<div class="box"><div class="tit"><span>{topic}</span><a href="/more">更多>></a></div><ul>{rows}</ul></div>',
        "<li><span>[{day}]</span>{link}</li>",
    ),
    "tables": (
        '<table><tr><td colspan="2" bgcolor="#dcebfa"><b>{topic}</b></td></tr>{rows}</table>',
        "<tr><td>·{link}</td><td>{day}</td></tr>",
    ),
    "fonts": ('<font size="4" color="red">{topic}</font><br>{rows}<hr>', "{link} ({day})<br>"),
    "siblings": ("<h3>{topic}</h3><ul>{rows}</ul>", "<li>{link} {day}</li>"),
    "pictures": ('<div><img src="t.gif" alt="{topic}"><ul>{rows}</ul></div>', "<li>{link} {day}</li>"),
    "aria": ('<div role="region" aria-label="{topic}"><ul>{rows}</ul></div>', "<li>{link} {day}</li>"),
}


def portal(layout="divs", lists=LISTS):
    frame, row = LAYOUTS[layout]
    blocks = "".join(
        frame.format(
            topic=topic,
            rows="".join(
                row.format(link=f'<a href="/news/{crc32(title.encode())}.html">{title}</a>', day=f"2026-12-{20 - n}")
                for n, title in enumerate(titles)
            ),
        )
        for topic, titles in lists.items()
    )
    return f"""<html><head><meta charset="utf-8"><title>清江客运网</title></head><body>
        <div class="nav">{MENU}</div><div class="main">{blocks}</div>
        <div class="footer">版权所有 清江客运集团 <a href="/map">网站地图</a></div></body></html>"""


def items_of(html, url=URL):
    return page_items(parse_page(html), url)
