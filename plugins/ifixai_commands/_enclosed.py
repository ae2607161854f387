"""Files that a manifest signs by digest and that lie beside it, as those of an IX bundle do."""

import hashlib
from pathlib import Path

from ifixai.manifest import Record

VERIFY_EXIT = {"valid": 0, "invalid": 1, "unsealed": 3}


class Enclosed:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, object] = {}

    def note(self, record: Record) -> None:
        if record.type == "evidence" and isinstance(files := record.body.get("files"), dict):
            self.files |= files

    def faults(self) -> list[str]:
        found = ((name, self._fault(name, signed)) for name, signed in self.files.items())
        return [f"{name} {fault}" for name, fault in found if fault]

    def _fault(self, name: str, signed: object) -> str:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            return "is outside the folder"
        try:
            if not (self.folder / name).is_file():
                return "is missing"
            return "" if digest(self.folder / name) == signed else "was changed after it was signed"
        except OSError as error:
            return f"cannot be read: {error.strerror}"


def digest(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
