import gzip

import pytest

from tests.webs import BOOK, Reply, form, page


def test_the_pages_of_a_crawl_are_judged_again_from_its_archive(web, crawl, listed, tmp_path):
    chinese = page(form(), "汽车票").encode("gbk")
    headers = {"Content-Type": "text/html; charset=gbk", "Content-Encoding": "gzip", "Set-Cookie": "key=sesame"}
    for number in range(8):
        web.sites[f"bus{number}.test"] = {"/": page(BOOK), "/book": Reply(gzip.compress(chinese), headers=headers)}
    crawl("--warc", "pages.warc.gz", "--workers", 2)
    asked = len(web.hits)
    rows = listed("classify", "pages.warc.gz")
    expected = [(f"http://{host}{path}", path == "/book") for host in web.sites for path in ("/", "/book")]
    assert sorted((row["source"], row["match"]) for row in rows) == expected
    assert {row["title"] for row in rows if row["match"]} == {"汽车票"}
    assert b"sesame" not in gzip.decompress((tmp_path / "pages.warc.gz").read_bytes())
    assert len(web.hits) == asked


def test_a_file_of_another_kind_is_left_alone(web, crawl, tmp_path):
    web.sites["bus.test"] = {"/": page()}
    (tmp_path / "notes.warc").write_text("my notes")
    assert "holds something other" in crawl("--warc", "notes.warc", status=2).stderr
    assert ((tmp_path / "notes.warc").read_text(), web.hits) == ("my notes", [])


@pytest.mark.parametrize("name", ["pages.warc.gz", "pages.warc"])
def test_a_cut_end_is_set_aside_before_pages_are_added(web, crawl, listed, tmp_path, name):
    web.sites["a.test"] = {"/": page(BOOK), "/book": page(form())}
    crawl("--warc", name)
    cut = (tmp_path / name).read_bytes()[:-50]
    (tmp_path / name).write_bytes(cut)
    web.sites["b.test"] = {"/": page(form())}
    assert "was damaged" in crawl("--warc", name).stderr
    assert [row["source"] for row in listed("classify", name)] == ["http://a.test/", "http://b.test/"]
    [aside] = (file.read_bytes() for file in tmp_path.glob("*.cut"))
    assert (tmp_path / name).read_bytes()[: len(cut) - len(aside)] + aside == cut
