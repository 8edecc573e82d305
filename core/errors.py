"""Errors that a user can mend."""


class CuralinkError(Exception):
    """Its message is one line that names the cause and the fix."""


class FileFormatError(CuralinkError):
    def __init__(self, file: str, line: int | None, problem: str) -> None:
        where = f"{file}, line {line}" if line else file
        super().__init__(f"{where}: {problem}")
