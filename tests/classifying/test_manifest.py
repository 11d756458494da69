import pytest

from formscout.evaluation.manifest import read_manifest
from recognition.errors import InputError

LINES = '{"file": "a.html", "label": "ticket"}\r\n\r\n{"file": "页/b.html", "label": "other"}\r\n'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "页").mkdir()
    (tmp_path / "a.html").touch()
    (tmp_path / "页/b.html").touch()

    def read(text, encoding="utf-8", topic="ticketing", positive=None):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        examples = read_manifest(tmp_path / "list", topic, positive)
        return [(example.path.name, example.positive) for example in examples]

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LINES, "utf-8"),
        (LINES, "utf-8-sig"),
        (LINES, "utf-16"),
        ('{"File": "a.html", "label": true}\n{"File": "页/b.html", "label": 0}', "utf-8"),
        ("file,label\na.html,ticket\n页/b.html,other", "utf-8"),
        ("My pages;;\n\nNote;LABEL;File name\nx; Yes ;a.html\n;;\ny;NO;页\\b.html\n", "utf-8-sig"),
        ("a.html\t1.0\r\n页/b.html\t0.0\r\n", "utf-16"),
        ("文件,标签\na.html,是\n页/b.html,否", "gbk"),
        ("source,match\na.html,TRUE\nsource,match\n页/b.html,FALSE", "utf-8"),
        ("file,label\na.html,Tickets\n页/b.html,non-ticket", "utf-8"),
    ],
)
def test_a_manifest_is_read_as_people_save_it(read, text, encoding):
    assert read(text, encoding) == [("a.html", True), ("b.html", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no pages"),
        ("file,label\n", "lists no pages"),
        ("file,kind\na.html,bus", "needs a header"),
        ("file,label\na.html,tikcet", "line 2: the label 'tikcet' is unclear"),
        ("file,label\n\na.html,", "line 3: the label is missing"),
        ("file,label\nc.html,1", "line 2: there is no file"),
        (LINES + '{"file": "a.html",', "line 4: JSON Lines needs"),
        ('{"file": "a.html", "label": 1, "fields": {"date": "//["}}', "line 1: the field date is not an XPath"),
        ('{"file": "a.html", "label": 1, "fields": ["date"]}', "line 1: `fields` must be"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_labels_follow_the_topic_or_the_option(read):
    assert read("file,label\na.html,hotel", topic="hotels") == [("a.html", True)]
    kinds = "file,label\na.html,Bus\n页/b.html,shop"
    assert read(kinds, positive="bus") == [("a.html", True), ("b.html", False)]
    with pytest.raises(InputError, match="has the label 'coach'"):
        read(kinds, positive="coach")
