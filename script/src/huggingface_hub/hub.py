"""`huggingface_hub`: checks names and reads settings. The host downloads, and keeps the cache."""

from __future__ import annotations

import os
import os.path

from huggingface_hub import _C, errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By the hub's own code for each.
_REFUSALS = {
    "RepoNotFound": (errors.RepositoryNotFoundError, "the repository is missing or private"),
    "GatedRepo": (errors.GatedRepoError, "the repository needs a token that has access to it"),
    "RevisionNotFound": (errors.RevisionNotFoundError, "there is no such revision"),
    "EntryNotFound": (errors.RemoteEntryNotFoundError, "there is no such file"),
}
# For a mirror, or a browser, that gives no code.
_USUAL_CODES = {401: "RepoNotFound", 404: "EntryNotFound"}


def hf_hub_url(
    repo_id: str,
    filename: str,
    *,
    subfolder: str | None = None,
    repo_type: str | None = None,
    revision: str | None = None,
    endpoint: str | None = None,
) -> str:
    _check_repository(repo_id, repo_type)
    endpoint = endpoint or os.getenv("HF_ENDPOINT") or "https://huggingface.co"
    kind = "" if repo_type in (None, "model") else f"{repo_type}s/"
    revision = _quote(_checked("revision", revision or "main"))
    name = "/".join(map(_quote, _file_name(filename, subfolder).split("/")))
    return f"{endpoint.rstrip('/')}/{kind}{repo_id}/resolve/{revision}/{name}"


def hf_hub_download(
    repo_id: str,
    filename: str,
    *,
    subfolder: str | None = None,
    repo_type: str | None = None,
    revision: str | None = None,
    cache_dir: Any = None,
    local_dir: Any = None,
    force_download: bool = False,
    etag_timeout: float = 10,
    token: bool | str | None = None,
    local_files_only: bool = False,
    endpoint: str | None = None,
) -> str:
    """The path of the file, which is downloaded only if the cache lacks that version of it."""
    url = hf_hub_url(
        repo_id,
        filename,
        subfolder=subfolder,
        repo_type=repo_type,
        revision=revision,
        endpoint=endpoint,
    )
    name = _file_name(filename, subfolder)
    cache = _path(cache_dir or os.getenv("HF_HUB_CACHE") or os.path.join(_home(), "hub"))
    is_offline = local_files_only or _is_set("HF_HUB_OFFLINE")
    if force_download and is_offline:
        raise ValueError("force_download cannot go with local_files_only or HF_HUB_OFFLINE")

    reply = _C.ask(
        {
            "url": url,
            "title": f"{repo_id}/{name}",
            "cache": cache,
            "folder": f"{repo_type or 'model'}s--{repo_id.replace('/', '--')}",
            "revision": revision or "main",
            "name": name,
            "source": "hub" if force_download else "cache" if is_offline else "either",
            "token": _token(token),
            "timeout": float(os.getenv("HF_HUB_DOWNLOAD_TIMEOUT") or 30),
            "etag_timeout": float(os.getenv("HF_HUB_ETAG_TIMEOUT") or etag_timeout),
            "proxies": {kind: _proxy_setting(kind) for kind in ("http", "https", "all", "no")},
        }
    )
    if reply == "absent":
        why = "local_files_only" if local_files_only else "HF_HUB_OFFLINE"
        raise errors.LocalEntryNotFoundError(f"{repo_id}/{name} is not cached, and {why} is set")
    if cause := reply.get("unreachable"):
        if force_download:
            raise ValueError(f"cannot download {url} again: {cause}")
        raise errors.LocalEntryNotFoundError(f"cannot download {url}, which is not cached: {cause}")
    if refusal := reply.get("refused"):
        code = refusal["code"] or _USUAL_CODES.get(refusal["status"], "")
        error, cause = _REFUSALS.get(code, (errors.HfHubHTTPError, "the hub refused"))
        raise error(f"cannot download {url}: {cause} (status {refusal['status']})")
    if local_dir is None:
        return reply["path"]

    import shutil

    copy = os.path.join(_path(local_dir), name)
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    return shutil.copyfile(reply["path"], copy)


def _check_repository(repo_id: str, repo_type: str | None) -> None:
    if repo_type not in (None, "model", "dataset", "space"):
        raise ValueError(f"repo_type must be 'model', 'dataset' or 'space', not {repo_type!r}")
    parts = _checked("repo_id", repo_id).split("/")
    is_plain = repo_id.isascii() and all(c.isalnum() or c in "-_./" for c in repo_id)
    if len(parts) > 2 or not is_plain or "--" in repo_id or ".." in repo_id:
        raise errors.HFValidationError(
            f"the repo_id {repo_id!r} must be 'name' or 'owner/name', "
            "of letters, digits and '_', with single '-' and '.'"
        )


def _file_name(filename: str, subfolder: str | None) -> str:
    name = _checked("filename", filename)
    return f"{_checked('subfolder', subfolder)}/{name}" if subfolder else name


def _checked(what: str, path: str) -> str:
    """`path`, if it can only lead downwards from a folder."""
    if not isinstance(path, str):
        raise errors.HFValidationError(f"the {what} must be a str, not {type(path).__name__}")
    if {"", ".", ".."} & set(path.split("/")) or "\\" in path or not path.isprintable():
        raise errors.HFValidationError(
            f"the {what} {path!r} could lead out of the cache: "
            "it must be plain names between single slashes, with no '..'"
        )
    return path


def _quote(name: str) -> str:
    def is_safe(byte: int) -> bool:
        return byte < 128 and (chr(byte).isalnum() or chr(byte) in "-_.~")

    return "".join(chr(byte) if is_safe(byte) else f"%{byte:02X}" for byte in name.encode())


def _path(path: Any) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _home() -> str:
    caches = os.getenv("XDG_CACHE_HOME") or os.path.join(os.getenv("USERPROFILE", "~"), ".cache")
    return _path(os.getenv("HF_HOME") or os.path.join(caches, "huggingface"))


def _is_set(variable: str) -> bool:
    return os.getenv(variable, "").upper() in ("1", "ON", "YES", "TRUE")


def _proxy_setting(kind: str) -> str:
    """As in urllib, the variable in lower case comes first, even if it is empty."""
    return os.getenv(f"{kind}_proxy", os.getenv(f"{kind.upper()}_PROXY", ""))


def _token(given: bool | str | None) -> dict[str, str] | None:
    """The token, or the file of one. The host reads that, so no recording has a trace of it."""
    if isinstance(given, str):
        return {"text": given}
    if given is False or (given is None and _is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN")):
        return None
    if text := os.getenv("HF_TOKEN"):
        return {"text": text}
    return {"file": _path(os.getenv("HF_TOKEN_PATH") or os.path.join(_home(), "token"))}
