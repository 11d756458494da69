"""How long a recognised form takes to write its request, by the number of places in each of its two lists."""

from statistics import median
from timeit import repeat

import formscout

PAGE = """<title>Coach tickets</title><form action="/trips" method="post"><input type="hidden" name="csrf" value="9f">
<p><label>From <select name="from">{0}</select></label><p><label>To <select name="to">{0}</select></label>
<p><label>Travel date <input name="day" placeholder="dd/mm/yyyy"></label><p><button>Search buses</button></form>"""
ROUNDS, CALLS = 21, 20


def milliseconds(places: int) -> tuple[float, float]:
    """Return the time of a form's first request, and the median time of later ones."""
    options = "".join(f'<option value="{number}">Stop {number} of {places}' for number in range(1, places + 1))
    form = formscout.recognise(PAGE.format(options), url="https://coach.example/").forms[0]
    values = {"origin": f"stop 1 of {places}", "destination": f"Stop {places} of {places}", "date": "2027-02-03"}
    (first,) = repeat(lambda: form.request(values), number=1, repeat=1)
    return 1000 * first, 1000 * median(repeat(lambda: form.request(values), number=CALLS, repeat=ROUNDS)) / CALLS


if __name__ == "__main__":
    milliseconds(2)  # loads the word lists
    for count in (10, 100, 1000, 10_000):
        print("{} places: {:.2f} ms at first, then {:.2f} ms".format(count, *milliseconds(count)))
