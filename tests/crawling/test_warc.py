import gzip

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
