"""How the attempt to fetch a URL can end."""

OK = "ok"
NOT_MODIFIED = "not_modified"
REDIRECT = "redirect"
NO_SITEMAP = "no_sitemap"  # its address was a guess, so this is no failure
SUCCESSES = frozenset({OK, NOT_MODIFIED, REDIRECT, NO_SITEMAP})

DNS = "dns"
TLS = "tls"
TIMEOUT = "timeout"
CONNECTION = "connection"
PROXY = "proxy"
NO_ANSWER = frozenset({DNS, TLS, TIMEOUT, CONNECTION, PROXY})

ROBOTS = "robots"
ROBOTS_UNAVAILABLE = "robots_unavailable"
PRIVATE_ADDRESS = "private_address"
BAD_REDIRECT = "bad_redirect"
TOO_LARGE = "too_large"
NOT_HTML = "not_html"
EMPTY = "empty"
CAPTCHA = "captcha"
MAINTENANCE = "maintenance"
STAND_IN = "stand_in"  # sent with 200, but no working page of the site
NOT_FOUND = "not_found"  # sent with 200, but says that there is no such page
PARKED = "parked"  # a lapsed domain
CUT_SHORT = "cut_short"  # the part that arrived lacks the form
DROPPED = "dropped"  # by a middleware or pipeline of the user's
NEEDS_BROWSER = "needs_browser"
RENDER_FAILED = "render_failed"
INTERNAL_ERROR = "internal_error"
# The parser adds too_deep.

PARTLY_READ = frozenset(
    {NEEDS_BROWSER, RENDER_FAILED, CUT_SHORT}
)  # what such a page shows counts, but not what it lacks
READ = PARTLY_READ | {OK, NOT_MODIFIED}
OUR_FAULT = frozenset({NEEDS_BROWSER, INTERNAL_ERROR, DROPPED})  # these say nothing of the site


def http(status: int) -> str:
    return f"http_{status}"


GONE_STATUSES = frozenset({http(404), http(410)})
REMOVED = GONE_STATUSES | {NOT_FOUND}
ANSWERED = REMOVED | {OK, PARKED}  # the page is known to be without whatever it does not show
NOT_FAILURES = SUCCESSES | {ROBOTS, PARKED}  # to obey robots.txt is no failure
# Worth another try in a few seconds.
PASSING = frozenset({DNS, TIMEOUT, CONNECTION, PROXY, *map(http, (408, 425, 429, *range(500, 600)))})


def is_outage(outcome: str) -> bool:
    """Whether the host was not reached, or not in a state to answer."""
    return outcome in NO_ANSWER or outcome == ROBOTS_UNAVAILABLE or outcome.startswith("http_5")
