import pytest

from recognition.links import extract
from recognition.links.extract import label_of
from recognition.links.handlers import all_moves, written_frames
from recognition.links.refresh import parse_refresh
from recognition.page import parse_page
from recognition.scripts import scripts_of


def links_in(markup):
    elements = extract.link_elements(parse_page(f"<body>{markup}"))
    return {address: label_of(element) for address, element in elements}


@pytest.mark.parametrize(
    "markup",
    [
        """<div onclick="location.href='/x'"><b>Go</b></div>""",
        """<input type=button value=Go onClick='top.location = "/x"'>""",
        """<img alt=Go onclick="window.open('/x', 'buy')">""",
        """<td onclick="document.location.assign('\\/' + 'x')">Go</td>""",
        """<a href=" JavaScript:location.replace('/x')">Go</a>""",
        """<a href="javascript:MM_goToURL('parent','/x')">Go</a>""",
        """<a href="#" onclick="return popUp(this, '/x', 640)">Go</a>""",
        """<button onclick="buy()">Go</button><script>function buy() { location.href = '/x' }</script>""",
        '<tr data-href="/x"><td>Go</td></tr>',
        '<select><option>Menu<optgroup><option value="/x">Go</select>',
        '<iframe title=Go src="about:blank" data-src="/x"></iframe>',
        '<iframe title=Go data-lazy-src="/x"></iframe>',
        '<iframe title=Go data-cookieblock-src="/x"></iframe>',
        '<object title=Go type="text/html" data="/x"></object>',
    ],
)
def test_an_address_is_found_with_its_words(markup):
    assert links_in(markup) == {"/x": "Go"}


@pytest.mark.parametrize(
    "markup",
    [
        """<b onclick="location = '/trip?id=' + id">Go</b>""",
        """<b onclick="_gaq.push(['_trackPageview', '/virtual/go'])">Go</b>""",
        """<b onclick="if (location.href == '/x') hide()">Go</b>""",
        """<b onclick="$.post('/vote')">Go</b>""",
        """<b onclick="this.src = '/on.gif'; show('menu')">Go</b>""",
        '<a href="#top">Up</a><select><option value="Leeds">Leeds</select>',
    ],
)
def test_what_leads_nowhere_is_no_link(markup):
    assert not links_in(markup)


def test_a_frame_that_a_script_writes_is_found():
    script = r"""document.write("<iframe width=600 src=\"/box?a=1&amp;b=2\"></iframe><iframe src='/n?" + n + "'>")"""
    assert written_frames(script) == ["/box?a=1&b=2"]


@pytest.mark.parametrize(
    ("content", "refresh"),
    [
        ("0;url=/x", ("/x", True)),
        (" 1.5 , URL = '/x' y", ("/x", True)),
        ("0 /x", ("/x", True)),
        ('.5;"/x', ("/x", True)),
        ("0; url=/o'neill", ("/o'neill", True)),
        ("0;urls.html", ("urls.html", True)),
        ("30; url=/x", ("/x", False)),
        ("9" * 5000 + ";/x", ("/x", False)),
        ("5", None),
        ("0; url=", None),
        ("url=/x", None),
        ("0x; url=/x", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refresh_is_read_as_browsers_read_it(content, refresh):
    assert parse_refresh(content) == refresh


@pytest.mark.parametrize("filler", [" ", "'", "a", "location=", "f(", "function a(", "<iframe ", "'/a"])
def test_long_runs_do_not_stall_the_reading(filler):
    run = filler * (1_000_000 // len(filler))
    markup = f'<meta http-equiv=refresh content="{run}"><b onclick="go();{run}">Go</b><script>{run}</script>'
    page = parse_page(f"{markup}<a href=/x>Go</a>")
    code = scripts_of(page).text
    assert "/x" in dict(extract.link_elements(page)) and not all_moves(code) and not written_frames(code)


def test_nested_clickable_boxes_are_each_read_only_a_little():
    page = parse_page("<div onclick=\"location='/x'\">" * 1000 + "<br>" * 100_000 + "Far away")
    assert {label_of(element) for _, element in extract.link_elements(page)} == {""}
