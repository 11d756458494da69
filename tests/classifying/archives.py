"""Small pages, and web archives as crawlers write them."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

TICKET = """<html lang="en"><head><title>Coach tickets</title></head><body><form action="/find" method="post">
<label>From <input name="a"></label><label>To <input name="b"></label><label>Travel date <input name="c"></label>
<button>Search buses</button></form></body></html>"""
LOGIN = """<html><head><title>Sign in</title></head><body><form><label>User <input name="u"></label>
<label>Password <input type="password" name="p"></label><button>Sign in</button></form></body></html>"""
CHINESE = """<html><head><title>汽车票查询</title></head><body><form>始发站<input name="a">终点站<input name="b">
乘车日期<input name="c"><input type="submit" value="班次查询"></form></body></html>"""


def reply(url, body, status="200 OK", **headers):
    named = {"Content-Type": "text/html"} | {name.replace("_", "-"): value for name, value in headers.items()}
    return url, body.encode() if isinstance(body, str) else body, StatusAndHeaders(status, named.items(), "HTTP/1.1")


def archive(replies, zipped=True):
    """With a warcinfo, request and metadata records between the replies, as in Common Crawl."""
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=zipped)
    writer.write_record(writer.create_warcinfo_record("test.warc", {"software": "tests"}))
    for url, body, headers in replies:
        request = StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True)
        for kind, content, head in (
            ("request", b"", request),
            ("response", body, headers),
            ("metadata", b"a: 1", None),
        ):
            record = writer.create_warc_record(url, kind, io.BytesIO(content), len(content), http_headers=head)
            writer.write_record(record)
    return file.getvalue()
