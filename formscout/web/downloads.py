"""A list as a file to download."""

from collections.abc import Iterable, Sequence

from fastapi import HTTPException
from starlette.responses import Response, StreamingResponse

from formscout.output.exporting import export_chunks
from storage.export import ExportTable, Row

_MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(rows: Iterable[Row], columns: Sequence[str], name: str, extension: str) -> Response:
    return download_tables([ExportTable(rows, columns)], name, extension)


def download_tables(tables: Iterable[ExportTable], name: str, extension: str) -> Response:
    if extension not in _MEDIA_TYPES:
        raise HTTPException(404)
    headers = {"Content-Disposition": f'attachment; filename="formscout-{name}.{extension}"'}
    chunks = export_chunks(tables, f".{extension}")
    return StreamingResponse(chunks, headers=headers, media_type=_MEDIA_TYPES[extension])
