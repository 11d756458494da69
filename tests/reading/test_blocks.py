import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.blocks.block_layout import telling_words
from recognition.blocks.block_model import MODEL_FILE, candidates, describe, shipped_model
from recognition.blocks.block_tree import page_notices, page_tree
from recognition.blocks.box_outline import FlatPage, Outline
from recognition.page import parse_page
from tests.reading.pages import LAYOUTS, LISTS, URL, items_of, portal

TAGS = "div p ul li a b h2 h3 table tr td hr br img nav font form span dl dt dd o:p script select".split()  # noqa: SIM905
ATTRIBUTES = ["", ' class="title"', ' class="tabs"', ' href="/x"', ' id="a"', ' aria-labelledby="a"', ' alt="Fares"']
ATTRIBUTES += [' class="alert"', ' class="news"', ' href="/news/2026/12/7"']
TEXTS = [
    "News",
    "更多",
    "2026-12-01",
    "班次调整公告",
    "Route 12 is diverted until further notice. ",
    " ",
    "|",
    "\u200b",
    "因大雪今日班车停运。",
]
soups = st.lists(
    st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
    | st.builds("</{}>".format, st.sampled_from(TAGS))
    | st.sampled_from(TEXTS)
    | st.text(max_size=4).filter(str.isprintable),
    min_size=20,
    max_size=120,
).map(lambda parts: "<body>" + "".join(parts))


def tree_of(html, **options):
    return page_tree(parse_page(html), URL, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_titled_list_is_a_block_with_its_items(layout):
    blocks = {block.topic: block for block in tree_of(portal(layout)).walk()}
    for topic, titles in LISTS.items():
        within = [item for block in (blocks[topic], *blocks[topic].walk()) for item in block.items]
        assert [(item.title, item.path) for item in within if item.kind == "notice"] == [(t, (topic,)) for t in titles]


def test_tabs_name_their_panels():
    panels = "".join(
        "<ul>" + "".join(f'<li><a href="/{n}">{title}</a></li>' for n, title in enumerate(titles)) + "</ul>"
        for titles in LISTS.values()
    )
    tabs = "".join(f"<li>{topic}</li>" for topic in LISTS)
    found = {item.title: item.path for item in items_of(f'<div><ul class="tabs">{tabs}</ul><div>{panels}</div></div>')}
    assert found == {title: (topic,) for topic, titles in LISTS.items() for title in titles}


def test_a_heading_needs_no_markup_if_its_words_are_usual():
    rows = "".join(f'<p><a href="/{n}">{title}</a></p>' for n, title in enumerate(LISTS["票价信息"]))
    found = items_of(f'<div><div class="a1">通知公告</div><div>{rows}</div></div><p>清江客运集团</p>')
    assert {(item.path, item.kind) for item in found} == {(("通知公告",), "notice")}


def test_headings_nest_into_paths():
    def news(*titles):
        return "<ul>" + "".join(f'<li><a href="/{len(title)}">{title}</a></li>' for title in titles) + "</ul>"

    html = f"""<h2>Notices</h2><h3>Timetables</h3>{news("Winter timetable from January", "A later last coach to Leeds")}
        <h3>Fares</h3>{news("Student fares cut by a third", "Children now travel for nothing")}
        <h2>Jobs</h2>{news("Drivers wanted at the depot", "Apprentice mechanics wanted now")}"""
    paths = [item.path for item in items_of(html)][::2]
    assert paths == [("Notices", "Timetables"), ("Notices", "Fares"), ("Jobs",)]


def test_a_block_without_a_title_is_named_by_whole_telling_words():
    english = [
        "The ferry leaves at noon, and the ferry returns at night.",
        "Luggage is free, but heavy luggage is not.",
    ]
    assert [topic.split()[0] for topic in telling_words(english)] == ["ferry", "luggage"]
    assert telling_words(["全国版 安徽省 北京市 重庆市 福建省"]) == ["全国版 安徽省 北京市"]


def test_text_is_what_a_reader_sees():
    html = "<p>Ti<b>me</b>table</p><p>now\n  out</p><script>x</script><noscript>y</noscript><select><option>z</select>"
    assert tree_of(html).text == "Timetable now out"


@pytest.mark.parametrize("html", ["<html></html>", "<p> </p>", "<img src=a.gif>", "<p>|</p>"])
def test_a_page_without_words_has_no_blocks(html):
    tree = tree_of(html)
    assert (tree.children, tree.items) == ([], [])


@pytest.mark.parametrize("unit", ["<div>word ", '<div><h2>News</h2><a href="/a">One</a><a href="/b">Two</a>'])
def test_deep_nesting_gives_a_shallow_tree(unit):
    assert 1 <= max(block.level for block in tree_of(unit * 2000).walk()) <= 12


@given(soups)
def test_any_page_gives_a_sound_tree(html):
    page = parse_page(html)
    tree = page_tree(page, URL)
    for outer in (tree, *tree.walk()):
        for block in outer.children:
            assert block.topic and block.text and block.text in outer.text
            assert (block.level, block.path) == (outer.level + 1, (*outer.path, block.topic))
            assert len(page.root.xpath(block.xpath)) == 1
    placed = [item for block in (tree, *tree.walk()) for item in block.items]
    assert sorted(placed, key=repr) == sorted(items_of(html), key=repr)
    assert all(item.title and item.path and all(item.path) for item in placed)


@given(soups)
def test_any_page_gives_sound_notices(html):
    page = parse_page(html)
    text = page_tree(page, items=False).text
    for notice in page_notices(page, URL):
        assert notice.kind == "notice" and notice.title in text and all(notice.path)


@given(soups)
def test_a_level_prunes_the_tree_and_loses_no_item(html):
    whole, top = tree_of(html), tree_of(html, level=1)
    assert [block.text for block in top.walk()] == [block.text for block in whole.children]
    counts = [sum(len(block.items) for block in (tree, *tree.walk())) for tree in (whole, top)]
    assert counts[0] == counts[1]


@given(soups)
def test_the_flat_arrays_agree_with_lxml(html):
    flat = FlatPage(parse_page(html).root)
    for number, element in enumerate(flat.elements):
        assert flat.element_end[number] - number == len(list(element.iter()))
        assert number == 0 or flat.elements[flat.element_parent[number]] is element.getparent()


def test_the_model_is_plain_data_and_fits_the_features():
    with np.load(MODEL_FILE, allow_pickle=False) as arrays:
        used = arrays["features"].max()
    outline = Outline(parse_page(portal()).root)
    [described] = describe(outline, candidates(outline))
    assert 0.95 * len(described) < used < len(described)
    odds = dict(zip(map(outline.text_of, candidates(outline)), shipped_model().odds(described), strict=True))
    assert odds["版权所有 清江客运集团 网站地图"] > 5 * odds["班次调整 更多>>"]


@pytest.mark.parametrize("frame", ["{1}<hr>", "<h2>{0}</h2>{1}", "<b>{0}</b><br>{1}<br><br>"])
def test_rules_and_titles_cut_bare_text(frame):
    texts = {
        "Luggage": "Each passenger may bring two bags, which travel in the hold.",
        "Animals": "Guide dogs ride for nothing, and other animals need a cage.",
        "Refunds": "A ticket can be handed back until one hour before departure.",
    }
    blocks = tree_of("".join(frame.format(*pair) for pair in texts.items())).children
    assert [block.text.removeprefix(title).strip() for block, title in zip(blocks, texts, strict=True)] == [
        *texts.values()
    ]
