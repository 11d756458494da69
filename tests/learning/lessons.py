"""Small pages to learn from."""

from tests.recognition.pages import page

SITE_SEARCH = '<form action="/s"><input name="q"><button>Search</button></form>'
LOGIN = '<form>User <input name="user"> Password <input type="password" name="pw"><button>Log in</button></form>'
LETTER = '<form>Email <input name="email"> Message <textarea name="m"></textarea><button>Send</button></form>'
NEWSLETTER = '<footer><form action="/n"><input type="email" name="mail"><button>Subscribe</button></form></footer>'
TRADES = ["Nurse", "Cook", "Pilot", "Clerk", "Baker", "Tutor", "Welder", "Mason", "Guard", "Joiner", "Vet", "Judge"]


def job_search(number):
    row = ["<p>{}</p>", "<div><span>{}</span></div>", "<li>{}</li>"][number % 3]
    fields = [f'Profession <input name="p{number}">', f'Region <select name="r{number}"></select>']
    button = ["Find jobs", "Search vacancies", "Show jobs"][number % 3]
    return f"<form>{''.join(map(row.format, fields))}<button>{button}</button></form>"


def journey(number, button, title=None):
    fields = f'From <input name="f{number}"> To <input name="t{number}"> Date <input name="d{number}">'
    return page(f"<form>{fields}<button>{button}</button></form>", title or TRADES[number])


def framed(body, title):
    return page(f"<header>{SITE_SEARCH}</header><h1>{title}</h1>{body}{NEWSLETTER}", title)


def save(folder, pages):
    folder.mkdir()
    for number, html in enumerate(pages):
        (folder / f"{number}.html").write_bytes(html if isinstance(html, bytes) else html.encode())
