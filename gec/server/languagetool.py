"""LanguageTool's HTTP API, as editors and their plug-ins use it."""

from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field, ValidationError

from gec.documents.masking import Markup, Masked
from gec.errors import InputError
from gec.server.matches import matches
from gec.server.service import MAX_TEXT_CHARS, Service, check_length

_VARIANTS = {
    "en": "English",
    "en-US": "English (US)",
    "en-GB": "English (GB)",
    "en-AU": "English (Australian)",
    "en-CA": "English (Canadian)",
    "en-NZ": "English (New Zealand)",
    "en-ZA": "English (South African)",
}
_CODES = {code.lower(): code for code in _VARIANTS}
_MAX_FIELDS = 100


class _Item(BaseModel):
    text: str | None = None
    markup: str | None = None
    shown: str = Field(default="", alias="interpretAs")


class _Data(BaseModel):
    text: str | None = None
    annotation: list[_Item] | None = None


def routes(service: Service) -> APIRouter:
    """The routes that follow `/v2`."""
    router = APIRouter(include_in_schema=False)
    software = {"name": "gec", "version": _version(), "buildDate": "", "apiVersion": 1}

    @router.api_route("/check", methods=["GET", "POST"])
    async def check(request: Request) -> JSONResponse:
        fields = _form(request.scope["query_string"]) | _form(await request.body())
        code = _language(fields)
        found = []
        text = await service.run(lambda _: _text(fields))
        if fields.get("mode") != "textLevelOnly":
            found = await service.run(lambda corrector: [*matches(text, corrector.correct(text))])
        language = {"name": _VARIANTS[code], "code": code}
        reply = {
            "software": software,
            "warnings": {"incompleteResults": False},
            "language": language | {"detectedLanguage": language | {"confidence": 1.0}},
            "matches": _enabled(found, fields),
        }
        return JSONResponse(reply)

    @router.get("/languages")
    async def languages() -> list[dict[str, str]]:
        return [{"name": name, "code": "en", "longCode": code} for code, name in _VARIANTS.items()]

    @router.get("/maxtextlength")
    async def max_text_length() -> PlainTextResponse:
        return PlainTextResponse(str(MAX_TEXT_CHARS))

    @router.get("/info")
    @router.get("/configinfo")
    async def info() -> JSONResponse:
        limits = {"maxTextLength": MAX_TEXT_CHARS}
        return JSONResponse({"software": software, "parameter": limits, "rules": []})

    @router.get("/healthcheck")
    async def health() -> PlainTextResponse:
        return PlainTextResponse("OK")

    return router


def _version() -> str:
    try:
        return version("gec")
    except PackageNotFoundError:  # A checkout that was never installed.
        return "0"


def _form(encoded: bytes) -> dict[str, str]:
    try:
        pairs = parse_qsl(encoded.decode(), True, errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError as error:
        raise InputError("send the parameters as a URL-encoded form in UTF-8") from error
    return dict(pairs)


def _language(fields: Mapping[str, str]) -> str:
    """Every variant gets the same corrections, so the code is only echoed."""
    asked = fields.get("language", "auto").lower().replace("_", "-")
    if asked == "auto":
        preferred = fields.get("preferredVariants", "").lower().replace(" ", "").split(",")
        return next((_CODES[code] for code in preferred if code in _CODES), "en-US")
    if asked.partition("-")[0] != "en":
        raise InputError("only English is corrected; set language to en, en-US, en-GB or auto")
    return _CODES.get(asked, "en")


def _text(fields: Mapping[str, str]) -> Masked:
    if ("text" in fields) == ("data" in fields):
        raise InputError("send exactly one of text and data, in a URL-encoded form")
    items = _items(fields["data"]) if "data" in fields else [_Item(text=fields["text"])]
    pieces, markup, length = [], [], 0
    for item in items:
        if (item.text is None) == (item.markup is None):
            raise InputError("data: each annotation needs exactly one of text and markup")
        piece = item.text or item.markup or ""
        if item.text is None:
            markup.append(Markup(length, length + len(piece), item.shown))
        pieces.append(piece)
        length += len(piece)
    text = Masked("".join(pieces), markup)
    check_length(len(text.prose))
    return text


def _items(encoded: str) -> list[_Item]:
    try:
        data = _Data.model_validate_json(encoded)
    except ValidationError:
        data = _Data()
    if (data.text is None) == (data.annotation is None):
        raise InputError('data: expected JSON with either "text" or "annotation"')
    return [_Item(text=data.text)] if data.annotation is None else data.annotation


def _enabled(found: list[dict[str, Any]], fields: Mapping[str, str]) -> list[dict[str, Any]]:
    def listed(state: str) -> set[str]:
        names = (fields.get(f"{state}{kind}", "") for kind in ("Rules", "Categories"))
        return {name.strip() for name in ",".join(names).split(",")}

    enabled, disabled = listed("enabled"), listed("disabled")
    only = fields.get("enabledOnly", "").lower() in ("true", "yes")
    kept = []
    for match in found:
        rule, group = match["rule"]["id"], match["rule"]["category"]["id"]
        wanted = not only or group in enabled
        if rule not in disabled and (rule in enabled or (wanted and group not in disabled)):
            kept.append(match)
    return kept
