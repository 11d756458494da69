"""Where a browser gives the token, once."""

import re
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formscout.web.access import SESSION_COOKIE
from formscout.web.rendering import link, refusal, render

router = APIRouter()
_SESSION_SECONDS = 30 * 24 * 3600
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def ask_to_sign_in(request: Request) -> Response:
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].endswith(".atom"):
        reply = render(
            request, "sign_in.html", 401, then=link(request) if request.method == "GET" else "/", wrong=False
        )
        reply.headers["WWW-Authenticate"] = "Bearer"
    else:
        reply = refusal(request, 401, "This server needs its token.")
        reply.headers["WWW-Authenticate"] = 'Basic realm="Formscout"'
    return reply


@router.get("/sign-in")
def start_over(request: Request) -> Response:
    return RedirectResponse(link(request, "/", lang=request.query_params.get("lang")), 303)


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/") -> Response:
    access = request.app.state.access
    if not access.is_token(token.strip()):
        return render(request, "sign_in.html", 403, then=then, wrong=True)
    reply = RedirectResponse(then if _OWN_PATH.fullmatch(then) else "/", 303)
    secure = request.url.scheme == "https"
    reply.set_cookie(SESSION_COOKIE, access.session, _SESSION_SECONDS, secure=secure, httponly=True, samesite="strict")
    return reply
