"""A small Hub on loopback, with the routes that the real client uses to push and to download."""

import base64
import hashlib
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_stand_in_secret"
USER = "someone"

_REPO = r"([^/]+/[^/]+)"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    def files(self, revision="main"):
        return self.commits[self.branches.get(revision, revision)]


class RefusedError(Exception):
    pass


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs = {}, {}
        self.failures = Counter()  # For each step, how many more times it answers with 500.
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        routes = {
            "POST /api/repos/create": self.create,
            "POST /api/validate-yaml": dict,
            f"POST /api/models/{_REPO}/branch/(.+)": self.branch,
            f"POST /api/models/{_REPO}/preupload/(.+)": self.preupload,
            rf"POST /{_REPO}\.git/info/lfs/objects/batch": self.batch,
            "PUT /blobs/(.+)": self.store,
            f"POST /api/models/{_REPO}/commit/(.+)": self.commit,
            f"GET /api/models/{_REPO}/tree/([^/]+)/?(.*)": self.tree,
            f"GET /api/models/{_REPO}(?:/revision/(.+))?": self.info,
            f"(?:GET|HEAD) /{_REPO}/resolve/([^/]+)/(.+)": self.resolve,
        }
        request, self.extra = f"{self.command} {urlsplit(self.path).path}", {}
        try:
            for pattern, route in routes.items():
                if match := re.fullmatch(pattern, request):
                    status, result = 200, route(*(unquote(group or "") for group in match.groups()))
                    break
            else:
                raise RefusedError(404, "NoSuchRoute")
        except RefusedError as refusal:
            status, self.extra["X-Error-Code"] = refusal.args
            result = {"error": refusal.args[1]}
        data = result if isinstance(result, bytes) else json.dumps(result).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **self.extra}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def authorize(self, code="Unauthorized"):
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise RefusedError(401, code)

    def may_fail(self, step):
        if self.server.failures[step]:
            self.server.failures[step] -= 1
            raise RefusedError(500, "ServerError")

    def find(self, name, revision="main"):
        if name not in self.server.repos:
            raise RefusedError(404, "RepoNotFound")
        repo = self.server.repos[name]
        if repo.private:
            self.authorize("RepoNotFound")
        if revision not in {*repo.branches, *repo.commits}:
            raise RefusedError(404, "RevisionNotFound")
        return repo

    def create(self):
        self.authorize()
        self.may_fail("create")
        asked = json.loads(self.body)
        name = f"{asked.get('organization') or USER}/{asked['name']}"
        self.server.repos.setdefault(
            name, Repository(bool(asked.get("private")) or asked.get("visibility") == "private")
        )
        return {"url": f"{self.server.url}/{name}"}

    def branch(self, name, branch):
        self.authorize()
        branches = self.find(name).branches
        branches.setdefault(branch, branches["main"])
        return {}

    def preupload(self, name, revision):
        self.authorize()
        self.find(name, revision)
        paths = [one["path"] for one in json.loads(self.body)["files"]]
        modes = {path: "regular" if path.endswith((".json", ".md")) else "lfs" for path in paths}
        return {
            "files": [
                {"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()
            ]
        }

    def batch(self, name):
        self.authorize()
        objects = json.loads(self.body)["objects"]
        return {
            "objects": [
                {**one, "actions": {"upload": {"href": f"{self.server.url}/blobs/{one['oid']}"}}}
                for one in objects
            ]
        }

    def store(self, oid):
        self.server.blobs[oid] = self.body
        return {}

    def commit(self, name, revision):
        self.authorize()
        repo = self.find(name, revision)
        self.may_fail("commit")
        files = dict(repo.files(revision))
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        sha = f"{len(repo.commits):040x}"
        repo.commits[sha], repo.branches[revision] = files, sha
        self.may_fail("answer")
        return {"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha}

    def tree(self, name, revision, folder):
        files = self.find(name, revision).files(revision)
        return [
            {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for path, data in files.items()
            if path.startswith(folder)
        ]

    def info(self, name, revision):
        revision = revision or "main"
        repo = self.find(name, revision)
        siblings = [{"rfilename": path} for path in repo.files(revision)]
        return {
            "id": name,
            "private": repo.private,
            "sha": repo.branches.get(revision, revision),
            "siblings": siblings,
        }

    def resolve(self, name, revision, path):
        repo = self.find(name, revision)
        self.extra["X-Repo-Commit"] = repo.branches.get(revision, revision)
        if path not in repo.files(revision):
            raise RefusedError(404, "EntryNotFound")
        data = repo.files(revision)[path]
        self.extra["ETag"] = f'"{hashlib.sha1(data).hexdigest()}"'
        return data
