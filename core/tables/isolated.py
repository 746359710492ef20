"""Open an xls, xlsb or ods workbook in a process of its own. Run as a script, it is that process.

Calamine fills the whole rectangle that a sheet's cells span, so a small file can ask for more
memory than there is. An xlsx file is measured beforehand; these forms would have to be parsed.
"""

import io
import pickle
import subprocess
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MEMORY_BYTES = 2**30
SECONDS = 60
_RESULT_BYTES = 2**27

Sheets = dict[str, list[list[object]]]


def read_sheets(raw: bytes) -> Sheets | None:
    """Every sheet's rows, hidden sheets last. None if the file is damaged or too large."""
    # With -P, the modules beside this one cannot shadow the standard library's.
    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(command, input=raw, capture_output=True, timeout=SECONDS, check=True)
    except subprocess.SubprocessError:
        return None
    sheets: Sheets = pickle.loads(done.stdout)
    return sheets


def _main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    result = pickle.dumps({s.name: book.get_sheet_by_name(s.name).to_python(False) for s in sheets})
    if len(result) > _RESULT_BYTES:
        sys.exit(1)
    sys.stdout.buffer.write(result)


if __name__ == "__main__":
    _main()
