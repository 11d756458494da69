"""Odd but ordinary sites. On each, a visitor with Chromium gets to the form without typing anything."""

import gzip
import json
from html import escape

from tests.webs import Reply, form, link, page, redirect

PROSE = "<p>We have driven these roads for forty years, in all weathers.</p>" * 8
LONG = PROSE * 8
FORM = json.dumps(form())
BOX = page(form())


def script(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def leading_on(home, path="/x", **others):
    return {"/": home, path: BOX} | {f"/{name}": reply for name, reply in others.items()}


def behind_cookie(test, reply=BOX):
    return lambda hit: reply if "seen=1" in hit.headers.get("Cookie", "") else test


def needs_cookie(reply):
    return behind_cookie(page("Start at our home page."), reply)


RELOAD = '<meta http-equiv="refresh" content="0">'
SET_COOKIE = "<script>document.cookie='seen=1';location.reload()</script>"
PLAIN = {
    "mouse-down": leading_on(page(LONG + """<div onMouseDown="location='/x'">Tickets</div>""")),
    "data-url": leading_on(page(LONG + '<li data-url="/x">Tickets</li>')),
    "by-device": leading_on(page("<script>if (window.orientation) location = '/m'; else location = '/x'</script>")),
    "reload": {"/": behind_cookie(Reply(RELOAD, headers={"Set-Cookie": "seen=1"}))},
    "reload-403": {"/": behind_cookie(Reply(RELOAD, 403, {"Set-Cookie": "seen=1"}))},
    "form-with-400": {"/": Reply(BOX, 400)},
    "home-with-302": leading_on(Reply(page(link("/x", "Buy bus tickets")), 302)),
    "function": leading_on(
        page(LONG + "<img alt=Tickets onclick=buy()><script>function buy(){location='/x'}</script>")
    ),
    "dreamweaver": leading_on(
        page(
            LONG + """<a href="javascript:;" onClick="MM_openBrWindow('x.asp','','width=600')">Tickets</a>"""
            "<script>function MM_openBrWindow(u,n,f){window.open(u,n,f)}</script>"
        ),
        "/x.asp",
    ),
    "written-frame": leading_on(page(LONG + """<script>document.write('<iframe src="/x"></iframe>')</script>""")),
    "object": leading_on(page(LONG + '<object type="text/html" data="/x"></object>')),
    "jump-menu": leading_on(
        page(LONG + '<select onchange="location=value"><option>Go<option value="x.php">Tickets'), "/x.php"
    ),
    "long-splash": leading_on(page(LONG + "<script>setTimeout(function(){location.replace('/x')}, 50)</script>")),
    "on-load": leading_on("<body onload=\"self.location='/x'\">One moment</body>"),
    "slow-refresh": leading_on(Reply(page("We have moved."), headers={"Refresh": "8; url=/x"})),
    "bare-refresh": leading_on(page(LONG, head='<META HTTP-EQUIV="REFRESH" CONTENT="0 /x">')),
    "backslashes": leading_on(page(link("\\sale\\x.htm", "Tickets")), "/sale/x.htm"),
    "spaces": leading_on(page(link("\n buy tickets.htm ", "Tickets")), "/buy%20tickets.htm"),
    "framesets": leading_on("<frameset><frame src=m></frameset>", m='<frameset><FRAME SRC="x"></frameset>'),
    "svg-map": leading_on(page('<svg><a xlink:href="/x"><text y=20>Tickets</text></a></svg>')),
    "session": {"/": page(link("/x;jsessionid=9F3A?PHPSESSID=1a", "Tickets")), "/x": BOX, "*": BOX},
    "cookieless": {"/": page(link("/x", "Tickets")), "/x": redirect("/(S(abc123))/x"), "/(S(abc123))/x": BOX},
    "file-like": leading_on(page(link("/index.php/buy.json/view", "Tickets")), "/index.php/buy.json/view"),
}
# No visitor reads these, but sitemaps.org allows them.
UNLINKED = {
    "lazy-frame": leading_on(page(LONG + '<iframe src="about:blank" data-src="/x"></iframe>')),
    "packed-map": leading_on(page(), map=Reply(gzip.compress(b"http://packed-map.test/x\n")))
    | {"/robots.txt": "Sitemap: /map"},
}

SHELL = page('<div id="root"></div><script src="/app.js"></script>')
DRAW = f"root.innerHTML = {FORM};"
FIELD = """customElements.define('x-field', class extends HTMLElement { connectedCallback() {
    this.attachShadow({mode: 'closed'}).innerHTML = '<label for=i><slot></slot></label><input id=i>' } })"""
DRAWN = {
    "pasted": {
        "/": page(PROSE + '<div id="root"></div><script src="//cdn.vendor.test/e.js"></script>' + link("/a", "History"))
    },
    "components": {
        "/": page(
            "<h2>Bus tickets</h2><form><x-field>From</x-field><x-field>To</x-field><x-field>Departure date</x-field>"
            f"<button>Find buses</button></form><script>{FIELD}</script>",
            "Bus tickets",
        )
    },
    "second-tab": {
        "/": page(
            PROSE + '<ul><li role="tab">Hotels<li role="tab" id="t"><span>汽车票</span></ul><div id="root"></div>'
            f"<script>t.onclick = () => setTimeout(() => {{ {DRAW} }}, 200)</script>"
        )
    },
    "modal-frame": leading_on(
        page(
            PROSE + "<button id=b>Buy tickets</button><script>b.onclick = () => "
            "document.body.append(Object.assign(document.createElement('iframe'), {src: '/' + 'x'}))</script>"
        )
    ),
    "computed-link": leading_on(
        page(PROSE + "<a href=# id=b>Book now</a><script>const to = 'x'; b.onclick = () => location = to</script>")
    ),
    "written-menu": leading_on(page('<script src="/menu.js"></script>' + PROSE))
    | {"/menu.js": script(f"document.write({json.dumps(link('/x', 'Tickets'))})")},
    "filled-frame": {
        "/": page(
            "<h2>Buy tickets</h2><div id=root></div><script>const f = document.createElement('iframe'); root.append(f);"
            f"f.contentDocument.write({FORM}); f.contentDocument.close()</script>" + PROSE
        )
    },
    "below-fold": {
        "/": page(
            '<div style="height: 1800px">'
            + PROSE
            + '</div><div id="root" class="booking-widget" style="height: 9px"></div>'
            f"<script>new IntersectionObserver(([e]) => {{ if (e.isIntersecting) {DRAW} }}).observe(root)</script>"
        )
    },
    "cookie-test": {"/": behind_cookie(SET_COOKIE)},
    "cookie-test-412": {
        "/": behind_cookie(Reply(SET_COOKIE, 412), page(PROSE + link("/x", "Buy bus tickets"))),
        "/x": behind_cookie(Reply(SET_COOKIE, 412)),
    },
    "session-app": {
        "/": Reply(page(PROSE + link("/x", "Tickets")), headers={"Set-Cookie": "seen=1"}),
        "/x": needs_cookie(SHELL),
        "/app.js": needs_cookie(script(DRAW)),
    },
    "hash-bang": {
        "/": SHELL,
        "/app.js": script(
            f"(onhashchange = () => root.innerHTML = location.hash == '#!/2' ? {FORM}"
            " : '<a href=#!/2>Passengers</a>')()"
        ),
    },
    "api": {
        "/": SHELL,
        "/app.js": script("fetch('http://cdn.vendor.test/old').then(r => r.text()).then(t => root.innerHTML = t)"),
    },
    "menu-and-root": {
        "/": page(link("/a", "History") * 8 + PROSE + '<div id="app"></div><script src="/app.js"></script>')
    }
    | {"/app.js": script(f"app.innerHTML = {json.dumps(form(extra='<input type=hidden name=childNodes>'))}")},
    "written-form": {"/": page(PROSE + '<script src="//cdn.vendor.test/write.js"></script>')},
    "handler-only": {"/": page(f'{PROSE}<b onclick="{escape(DRAW)}">Buy tickets</b><div id="root"></div>')},
    "summed-address": leading_on(page(PROSE + """<b onclick="location = '/x' + 7">Buy tickets</b>"""), "/x7"),
    "srcdoc": {"/": page(f'{PROSE}<iframe srcdoc="{escape(form())}"></iframe>')},
    "loaded-part": {
        "/": page(
            PROSE + "<div id=root></div><script>fetch('/p').then(r => r.text()).then(t => root.innerHTML = t)</script>"
        ),
        "/p": form(),
    },
    "set-frame": leading_on(page(PROSE + "<iframe id=sale></iframe><script>sale.src = '/x'</script>")),
    "whole-page-form": {
        "/": page(
            f"<form><input name=q>{PROSE}<div class=tab id=t>网上订票</div></form><div id=root></div><script>"
            f"t.onclick = () => {{ alert('Welcome'); {DRAW} }}</script>"
        )
    },
    "polling": {"/": SHELL, "/app.js": script(f"const i = setInterval(() => {{ clearInterval(i); {DRAW} }}, 1000)")},
    "by-language": {
        "/": page(LONG + "<script>location = '/' + navigator.language.length</script>" + link("/a", "History") * 8),
        "/2": BOX,
        "/5": BOX,
    },
}
ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
VENDOR = {
    "/e.js": script(DRAW),
    "/write.js": script(f"document.write({FORM})"),
    "/old": redirect("/new", **ANY_ORIGIN),
    "/new": Reply(form(), headers=ANY_ORIGIN),
}
