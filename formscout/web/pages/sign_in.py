"""Where a browser gives the token, once, and where it signs out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formscout.web.access import SESSION_COOKIE, SESSION_SECONDS
from formscout.web.current_reader import READER_COOKIE
from formscout.web.rendering import refusal, render, same_page

router = APIRouter()
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def ask_to_sign_in(request: Request) -> Response:
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].endswith(".atom"):
        then = same_page(request) if request.method == "GET" else "/"
        reply = render(request, "sign_in.html", 401, then=then, wrong=False)
        reply.headers["WWW-Authenticate"] = "Bearer"
    else:
        reply = refusal(request, 401, "This server needs its token.")
        reply.headers["WWW-Authenticate"] = 'Basic realm="Formscout"'
    return reply


@router.get("/sign-in")
def start_over(request: Request, then: str = "/") -> Response:
    if request.app.state.access.admits(request):
        return _go_on(then)
    return render(request, "sign_in.html", then=then, wrong=False)


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/") -> Response:
    access = request.app.state.access
    if not access.is_token(token.strip()):
        return render(request, "sign_in.html", 403, then=then, wrong=True)
    reply = _go_on(then)
    cookie, secure = access.sign_in(), request.url.scheme == "https"
    # Lax, so that a link from another site finds the user signed in. The guard refuses changes that come from one.
    reply.set_cookie(SESSION_COOKIE, cookie, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return reply


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.access.sign_out(request)
    reply = RedirectResponse("/sign-in", 303, {"Clear-Site-Data": '"cache"'})  # else Back shows the pages again
    reply.delete_cookie(SESSION_COOKIE)
    reply.delete_cookie(READER_COOKIE)
    return reply


def _go_on(then: str) -> Response:
    return RedirectResponse(then if _OWN_PATH.fullmatch(then) else "/", 303)
