"""The attempt's own tree: making it from the user's repository, and seeing what the commands write in it."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import json
import os
import stat
import subprocess
import sys
from collections.abc import Iterator

from samerun_host.endings import SetupError

# Git's files and Python's compiled ones hold times, so no two attempts would agree on them.
_UNWATCHED = {".git", "__pycache__"}


def _run(top: str, *command: str) -> None:
    done = subprocess.run(command, cwd=top, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        remedy = "raise the cap with --limit folder=N" if "No space" in done.stderr else "check --repo"
        raise SetupError(f"the starting tree could not be made: {cause}; {remedy}")


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def lay_out(top: str, commit: str | None, blob_id_length: int | None) -> None:
    """A checkout borrows the repository's objects, which are read-only here. A plain folder is copied."""
    start, described = os.environ.get("SAMERUN_START"), os.environ.get("SAMERUN_REPOSITORY")
    if described is None:
        if start is not None:
            _run(top, "cp", "-R", "--no-clobber", "--preserve=mode,timestamps", f"{start}/.", ".")
        return
    repository, git = json.loads(described), os.path.join(top, ".git")
    config = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
    files = {
        "HEAD": f"ref: refs/heads/{repository['branch']}\n",
        "config": config + (f"\tabbrev = {int(blob_id_length)}\n" if blob_id_length else ""),
        "objects/info/alternates": f"{start}\n",
        "info/exclude": "",
    }
    if commit:
        files[f"refs/heads/{repository['branch']}"] = f"{commit}\n"
    for name, text in files.items():
        _write(os.path.join(git, name), text)
    for name in ("refs/heads", "refs/tags", "hooks"):
        os.makedirs(os.path.join(git, name), exist_ok=True)
    if os.path.exists(repository["shallow"]):
        _run(top, "cp", repository["shallow"], ".git/shallow")
    if commit:
        _run(top, "git", "read-tree", "-u", "--reset", "HEAD")
    # The original machine's identity is not archived, and git would refuse to commit without one.
    _write(os.path.expanduser("~/.gitconfig"), "[user]\n\tname = agent\n\temail = agent@localhost\n")


def _editable_folders() -> Iterator[str]:
    """Where the interpreter imports from through a `.pth` file, or through the hook of an editable install."""
    for site in sys.path:
        for path in glob.glob(os.path.join(glob.escape(site), "*.pth")):
            with open(path, errors="replace") as lines:
                yield from (line.strip() for line in lines if line.startswith("/"))
        for path in glob.glob(os.path.join(glob.escape(site), "*.dist-info", "direct_url.json")):
            with open(path, errors="replace") as file, contextlib.suppress(ValueError, KeyError):
                record = json.load(file)
                if record["dir_info"]["editable"]:
                    from urllib.parse import unquote

                    project = unquote(record["url"].removeprefix("file://"))
                    yield from (os.path.join(project, "src"), project)


def import_folders(top: str) -> list[str]:
    """The copy's counterparts of those folders of the user's checkout that the interpreter imports from."""
    checkout = os.environ.get("SAMERUN_CHECKOUT")
    if checkout is None:
        return []
    inside = (os.path.relpath(os.path.realpath(folder), checkout) for folder in _editable_folders())
    copies = (os.path.normpath(os.path.join(top, path)) for path in inside if path.split(os.sep)[0] != os.pardir)
    return list(dict.fromkeys(filter(os.path.isdir, copies)))


def _content(path: str) -> dict[str, object]:
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return {"link": os.readlink(path)}
        if not stat.S_ISREG(mode):
            return {"special": True}
        digest = hashlib.sha256()
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except OSError as error:
        return {"unreadable": error.strerror}
    return {"sha256": digest.hexdigest(), "executable": bool(mode & stat.S_IXUSR)}


class WrittenFiles:
    """The tree, as the files that were written or removed since the start. Only those are ever read."""

    def __init__(self, top: str) -> None:
        self._top, self._device = top, os.stat(top).st_dev
        self._start = self._stamps = self._scan()
        self._rows: dict[str, dict[str, object]] = {}
        self._recent: set[str] = set()

    def rows(self) -> list[dict[str, object]]:
        stamps = self._scan()
        changed = set() if stamps == self._stamps else {path for path, _ in stamps.items() ^ self._stamps.items()}
        # A file that is written twice within one tick of the file system's clock keeps its stamp.
        for path in changed | self._recent:
            if path in stamps:
                self._rows[path] = _content(path)
            elif path in self._start:
                self._rows[path] = {"removed": True}
            else:
                self._rows.pop(path, None)
        self._stamps, self._recent = stamps, changed
        return [{"path": path[len(self._top) + 1 :], **row} for path, row in sorted(self._rows.items())]

    def _scan(self) -> dict[str, int]:
        """The time of each file's last change, which no command can set."""
        stamps, folders = {}, [self._top]
        while folders:
            with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    if not entry.is_dir(follow_symlinks=False):
                        stamps[entry.path] = status.st_ctime_ns
                    elif entry.name not in _UNWATCHED and status.st_dev == self._device:
                        folders.append(entry.path)
        return stamps
