import subprocess

from crawler.monitor.saving import save_matches
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from tests.web.documents import texts

PAGE = """<title>Bus tickets</title><form action="/find" method="post"><input type="hidden" name="csrf" value="9f">
<p><label>From <select name="a"><option value="1">York<option value="2">&lt;b&gt;Hull</select></label>
<p><label>To <input name="b" required></label><p><label>Travel date <input name="c" placeholder="dd/mm/yyyy"></label>
<button>Search buses</button></form>"""


def test_a_results_page_says_how_to_call_the_form(sqlite, empty_site, tmp_path):
    page, topic = parse_page(PAGE, url="http://bus.test/"), load_topic("ticketing", tmp_path)
    save_matches(sqlite, topic, page.url, page, judge(page, topic))
    [card] = texts(empty_site.get("/results/1"), "//*[@id='calling']")
    for words in ("DD/MM/YYYY", "Fetch it fresh", "<b>Hull 2", "required"):
        assert words in card
    reply = empty_site.get("/results/1")
    assert texts(reply, "//*[@id='parameters']//td") == ["csrf", "9f", "a", "1", "b", "", "c", ""]
    [command] = texts(reply, "//code[@class='command']")
    pasted = subprocess.run(command, shell=True, env={}, cwd="/", capture_output=True, text=True, check=True)
    assert "a=2&b=DESTINATION&c=" in pasted.stdout
