from contextlib import suppress
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.seeds import formats
from crawler.seeds.seed import Seed, parse_seed
from crawler.seeds.seed_lists import read_seeds
from recognition.errors import InputError
from recognition.hosts import normalise


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "seeds.txt").write_text(text, "utf-8")
        return read_seeds(str(tmp_path / "seeds.txt"))

    return read


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("Bus.Example", Seed("https://bus.example/", bare=True)),
        ("bus.example:8080/a?b=c@d", Seed("https://bus.example:8080/a?b=c@d", bare=True)),
        ("bus.example:80", Seed("http://bus.example/")),
        ("客运.中国", Seed("https://xn--ubt472j.xn--fiqs8s/", bare=True)),
        ("ｗｗｗ。bus。cn", Seed("https://www.bus.cn/", bare=True)),
        ("HTTP：//bus.example/#top", Seed("http://bus.example/")),
        ("http://ann:secret@bus.example/", Seed("http://bus.example/")),
        ("localhost:8000", Seed("https://localhost:8000/", bare=True)),
        ("[::1]:8000", Seed("https://[::1]:8000/", bare=True)),
    ],
)
def test_a_typed_address_is_its_own_seed(typed, seed):
    assert read_seeds(typed).seeds == [seed]


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "seeds.txt",
        "lists/seeds.csv",
        "./seeds",
        "/no/such.com",
        "buses",
        "3.14",
        "ann@bus.cn",
        "ftp://a.cn",
        "http://",
        "~no one/x",
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(InputError):
        read_seeds(typed)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# mine\r\n\r\n  a.test  \r\nhttp://b.test/x # see c.test\r\n#d.test\r\na.test",
        "url\na.test\nhttp://b.test/x",
        "1. 甲客运：a.test\n- [B](http://b.test/x)",
        '"a.test",\n<http://b.test/x>',
        "a.test, http://b.test/x",
        "a.test,Buses\nhttp://b.test/x,Boats",
        "List of sites\n\nName;Website;Mail\nTrip.com;a.test;x@a.test\nB;http://b.test/x;",
        "Copied from c.test\nname,url\nA,a.test\nB,http://b.test/x",
        "Bus #5,a.test\nBoat #6,http://b.test/x",
        "url\na.test # buses\nhttp://b.test/x",
        "Buses at a.test\nBoats,http://b.test/x",
        "#,名称,官网\n1,甲,a.test\n2,乙,http://b.test/x",
        "Firma,Netz,Quelle\nA,a.test,c.test\nB,http://b.test/x,",
        "id,site,url,action\n1,c.test,a.test,http://c.test/go\n2,d.test,http://b.test/x,",
    ],
)
def test_files_as_people_save_them(read, text):
    found = read(text)
    assert (found.seeds, found.problems) == ([Seed("https://a.test/", bare=True), Seed("http://b.test/x")], [])


def test_unusable_lines_are_named_without_their_passwords(read, tmp_path):
    found = read("not a url\na.test\n\nftp://ann:se/cret@b.test\nhttp://[bad\nhttp://c.test/" + "x" * 3000)
    assert [seed.url for seed in found.seeds] == ["https://a.test/"]
    assert [problem.partition(": ")[0] for problem in found.first_problems()] == [
        f"{tmp_path / 'seeds.txt'}, line {number}" for number in (1, 4, 5, 6)
    ]
    assert "cret" not in found.problems[1]
    assert "longer than 2000" in found.problems[3]


def test_an_empty_cell_is_named(read):
    assert read("name,url\nA,a.test\nB,").problems[0].endswith("line 3: the address is missing")


def test_a_file_without_seeds_says_why(read):
    with pytest.raises(InputError, match=r"holds no web address \(line 2: 'buses'"):
        read("# mine\nbuses")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(InputError, match="larger than 1 MiB"):
        read("a.test\n" * 200_000)


def test_the_starter_seeds_are_all_usable():
    found = read_seeds(str(files("templates") / "ticketing" / "seeds.txt"))
    assert len(found.seeds) >= 36
    assert not found.problems


@given(st.lists(st.sampled_from([*'.:/@#,;"\n\t []()\\%北\udc80', "http://", "a.test", "url", "80"])).map("".join))
def test_any_text_gives_normalised_seeds_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode(errors="surrogateescape"))
    seeds = list(filter(None, [parse_seed(text)]))
    with suppress(InputError):
        seeds += read_seeds(str(path)).seeds
    assert all(normalise(seed.url) == seed.url for seed in seeds)
