"""Sites of today's web. On each, a visitor with Chromium gets to the form without typing or submitting anything."""

import json

import brotli

from tests.crawling.odd_sites import BOX, DRAW, FORM, PROSE, SHELL, behind_cookie, script
from tests.webs import BOOK, Reply, link, page, redirect

ROOT = '<h2>Buy bus tickets</h2><div id="root"></div>'


def app(code, **others):
    return {"/": SHELL, "/app.js": script(code)} | {f"/{name}": reply for name, reply in others.items()}


def banner(no="Reject all", yes="Accept all", text="We use cookies."):
    choices = "<input type=checkbox>" * 3
    return f"<div id=ask><p>{text}</p>{choices}<button id=no>{no}</button><button id=yes>{yes}</button></div>"


def asking(on_no, on_yes, **words):
    """A page that remembers the visitor's answer, and then asks no more."""
    code = f"""const act = {{no() {{ {on_no} }}, yes() {{ {on_yes} }}}}, given = localStorage.answer;
        const answer = name => {{ localStorage.answer = name; ask.remove(); act[name]() }};
        given ? answer(given) : [no, yes].forEach(button => button.onclick = () => answer(button.id))"""
    return {"/": page(ROOT + PROSE + banner(**words) + f"<script>{code}</script>")}


def views(**shown):
    """An application whose server knows only its first view."""
    code = f"""const views = {json.dumps(shown)};
        const draw = () => root.innerHTML = views[location.pathname.slice(1) || 'home'];
        root.onclick = event => {{
            const to = event.target.getAttribute('href') ?? event.target.dataset.to;
            if (to) event.preventDefault(), history.pushState(0, '', to), draw() }};
        draw()"""
    return app(code)


def behind_link(ticket_page, **others):
    return {"/": page(MENU + BOOK), "/book": ticket_page} | {f"/{name}": reply for name, reply in others.items()}


def wall(answer, **others):
    question = "<p>We and our partners keep cookies on your device, and read them.</p>" * 5
    return behind_link(behind_cookie(redirect("/choice")), choice=page(question + answer), **others)


def gated(html, code, **others):
    return {"/": page(f"{MENU}{ROOT}{html}{OWN_SCRIPT}"), "/app.js": script(code)} | {
        f"/{name}": reply for name, reply in others.items()
    }


def covered(inside, code):
    return gated(f'<div id=cover style="position: fixed; inset: 0"><p>Road works</p>{inside}</div>', code)


def second_layer(on_save):
    """A cookie question whose only way to refuse is to save its settings with nothing ticked."""
    layer = "<input type=checkbox checked>Adverts<button id=keep>Save</button>"
    return gated(
        "<div id=ask role=dialog>We use cookies.<button id=yes>Accept</button><button id=more>Manage</button></div>",
        f"""yes.onclick = () => {{ {ACCEPTED} }};
        more.onclick = () => {{
            ask.innerHTML = {json.dumps(layer)};
            keep.onclick = () => {{ if (ask.firstChild.checked) {ACCEPTED} ask.remove(); {on_save} }} }}""",
    )


MENU = link("/about", "History") * 8 + PROSE
FILL = "fetch('/part').then(reply => reply.text()).then(part => root.innerHTML = part)"
FILLING = {"/app.js": script(FILL), "/part": json.loads(FORM)}
OWN_SCRIPT = '<script src="/app.js"></script>'
HELD_SCRIPT = '<div id="root"></div><script type="text/plain" data-purpose="shop" data-src="/draw.js"></script>'
BY_POST = f"fetch('/data', {{method: 'POST', body: '{{}}'}}).then(() => {{ {DRAW} }})"
ACCEPTED = "fetch('/accepted');"
REACHED = {
    "refused": asking(DRAW, ACCEPTED + DRAW, no="Nur notwendige akzeptieren", yes="Alle akzeptieren"),
    "accepted": asking("", DRAW, no="拒绝", yes="同意", text="本网站使用Cookie。"),
    "post-after-answer": asking(BY_POST, "") | {"/data": "{}"},
    "no-question": behind_link(page(MENU + HELD_SCRIPT), **{"draw.js": script(DRAW)}),
    "question-in-shadow": app(
        f"const tree = root.appendChild(document.createElement('p')).attachShadow({{mode: 'closed'}});"
        f"tree.innerHTML = {json.dumps(banner())}; root.append('Welcome');"
        f"tree.getElementById('no').onclick = event => {{ if (event.isTrusted) {DRAW} }}"
    ),
    "second-layer": second_layer(DRAW),
    "two-notices": covered(
        "<button id=first>Sounds good</button>",
        f"""first.onclick = () => {{
            cover.outerHTML = '<p id=next>Bring a pass <span id=cross>×</span></p>';
            cross.onclick = () => {{ {DRAW} }} }}""",
    ),
    "notice-over-tab": gated(
        "<button id=tab>Buy tickets</button><p>春运期间请提前到站 <button id=read>我知道了</button>",
        f"read.onclick = () => tab.onclick = () => {{ {DRAW} }}",
    ),
    "escape": covered("", f"onkeydown = event => {{ if (event.key === 'Escape') {DRAW} }}"),
    "hover": gated(
        "<ul id=list><li>Us<li id=go>Where to?<li>Jobs</ul>",
        f"let wait; list.onmouseover = event => {{ clearTimeout(wait);"
        f"if (event.target === go) wait = setTimeout(() => {{ {DRAW} }}, 300) }}",
    ),
    "wall-with-link": wall(link("/agree", "I agree"), agree=redirect("/book", **{"Set-Cookie": "seen=1"})),
    "question-in-frame": {
        "/": page(
            f'{ROOT}<iframe src="//cdn.vendor.test/consent"></iframe><script>onmessage = () => {{ {DRAW} }}</script>'
        )
    },
    "wall": {
        "/": behind_cookie(redirect("/wall")),
        "/wall": page(banner() + "<script>no.onclick = () => { document.cookie = 'seen=1'; location = '/' }</script>"),
    },
    "deep": views(
        home="<button data-to=/en>English</button>",
        en="<button aria-label=Menu data-to=/menu></button>",
        menu=link("/history", "History") + link("/book", "Book tickets"),
        book=json.loads(FORM),
    ),
    "vague": views(
        home=link("/company", "Company") + link("/travel", "Passengers"),
        company="<p>Our history</p>",
        travel="<img data-to=/book src=/arrow.png style='cursor: pointer'>",
        book=json.loads(FORM),
    ),
    "drawn-on-server": views(home=BOOK, book=json.loads(FORM))
    | {"/": page(f"<div id=root>{BOOK}{MENU}</div>{OWN_SCRIPT}")},
    "spinner": {"/": page(f'{MENU}<p id=root><div class="spinner"></div>{OWN_SCRIPT}')} | FILLING,
    "empty-box": behind_link(page(f'{MENU}<div id="box"></div>{OWN_SCRIPT}<script>root = box</script>')) | FILLING,
    "served-route": views(home=link("/book", "Book tickets"), book=json.loads(FORM)) | {"/book": SHELL},
    "soft-404": views(home=BOOK, book=json.loads(FORM)) | {"/book": page("<h1>Page not found</h1>")},
    "component": {"/": page(f'{MENU}<our-finder id="root"></our-finder>{OWN_SCRIPT}')} | FILLING,
    "seed-with-404": app(DRAW) | {"/": Reply(SHELL, 404)},
    "language-link": {"/": page(link("/en", "English")), "/en": SHELL, "/app.js": script(DRAW)},
    "post": app(BY_POST, data="{}"),
    "worker": app(
        f"new Worker('/w', {{type: 'module'}}).onmessage = () => {{ {DRAW} }}",
        w=script("fetch('/data').then(() => postMessage(1))"),
        data="{}",
    ),
    "packed": app("") | {"/app.js": Reply(brotli.compress(DRAW.encode()), headers={"Content-Encoding": "br"})},
    "picture": app(f"Object.assign(new Image(), {{src: '/order.png', onload() {{ {DRAW} }}}})"),
    "slow-timer": app(f"setTimeout(() => {{ {DRAW} }}, 7000)"),
    "pointer-then-box": {
        "/": page(
            f'<div style="height: 90vh; overflow: auto"><p style="height: 1500vh">{PROSE}{ROOT}</div><script>'
            f"onpointermove = () => new IntersectionObserver(([e]) => {{ if (e.isIntersecting) {DRAW} }}).observe(root)"
            "</script>"
        )
    },
}
VENDOR = {"/consent": page(banner() + "<script>no.onclick = () => parent.postMessage(1, '*')</script>")}

# A visitor gets further on these than we may go.
ORDER = "fetch('/order', {method: 'POST', body: %s})"
HELD_BACK = {
    "post-after-click": app(f"root.innerHTML = '<button>Buy tickets</button>'; root.onclick = () => {ORDER % 1}"),
    "post-forbidden": app(ORDER % 1, **{"robots.txt": "User-agent: *\nDisallow: /order"}),
    "answer-by-form": {
        "/": page(f"{ROOT}<form method=post action=/order>{banner()}</form><script>0</script>"),
        "/order": BOX,
    },
    "answer-by-post": wall(f'<button onclick="{ORDER % 1}.then(() => history.back())">Accept all</button>'),
    "refused-in-settings": second_layer(""),
    "notice-that-stays": covered("<input type=checkbox><button disabled>Go</button>", ""),
    "captcha-in-notice": covered(
        "<h2>Verify that you are a human</h2><button>Continue</button>", "cover.onclick = () => fetch('/order')"
    ),
    "posts-itself": {
        "/": page(
            "<form method=post action=/order><input type=hidden></form><script>document.forms[0].submit()</script>"
        )
    },
    "socket": app("root.innerHTML = '<p>Our timetable</p>'; new WebSocket('ws://socket.test/order')"),
}
# These have no form, and try to send what is never sent.
SENDING = {
    "challenge": app(
        "root.innerHTML = '<h1>Verify that you are a human</h1><button>Continue</button>';"
        "root.onclick = () => fetch('/order')"
    ),
    "views": views(home=link("/company", "Company"), company=PROSE),
    "closed-notice": covered("<button id=shut>Close</button>", "shut.onclick = () => cover.remove()"),
    "beacon": app(
        "root.innerHTML = '<p>Our history</p>'; navigator.sendBeacon('/order', 'a');"
        "const beacon = {method: 'POST', body: 'a', keepalive: true};"
        "fetch('/order', beacon); fetch(new Request('/order', beacon))"
    ),
    "own-form": app(
        "root.innerHTML = '<form><input name=mail><button>Join</button></form>'; const [list] = document.forms;"
        f"list.onsubmit = () => {ORDER % 1}; list.requestSubmit(); {ORDER % 'new FormData(list)'}"
    ),
}
