"""Python processes that start with torch and transformers imported, which takes a new one 10 s or more.

    python fork_server.py serve SOCKET_FD
    python fork_server.py run ADDRESS script.py|-m module|-c code [argument ...]

The server imports the libraries, and never this package. `run` stands in for `python`: a fork of the server
does the work with its streams, folder and environment, gets its signals, and gives it its exit status.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import types

LIBRARIES = (
    "torch",
    "transformers.trainer",
    "transformers.pipelines",
    "transformers.models.bert.modeling_bert",
    "transformers.models.roberta.modeling_roberta",
    "datasets",
    "evaluate",
    "seqeval.metrics",
    "sklearn.feature_extraction.text",
)


def preload():
    gc.disable()
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()  # Otherwise every full collection walks the libraries, and copies their pages.
    gc.enable()


def skip_teardown(succeeded):
    """After a program's threads and exit handlers, Python would spend a second on freeing the libraries."""
    if succeeded.is_set():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


def run(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"\0"], [0, 1, 2])
        server.sendall(json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode() + b"\n")
        replies = server.makefile()
        pid = int(replies.readline())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(pid, number))
        code = int(replies.readline())
    if code < 0:
        if code != -signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code)


def serve(listener):
    """Return a connection in each fork. The server itself ends when its standard input closes."""
    preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # No zombies.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return client
        client.close()
    os._exit(0)


def supervise(client):
    """Fork again and return there, since only a parent can learn how a process ended."""
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    with client.makefile() as lines:
        request = json.loads(lines.readline())
    if (pid := os.fork()) == 0:
        client.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        return request

    def kill_with_the_client():
        with contextlib.suppress(OSError):
            client.sendall(b"%d\n" % pid)
            client.recv(1)
        with contextlib.suppress(ProcessLookupError):  # It has just ended by itself.
            os.kill(pid, signal.SIGKILL)

    try:
        threading.Thread(target=kill_with_the_client).start()
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def execute(arguments, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # Forks must not agree on random numbers that separate interpreters would not agree on.
    sys.modules["numpy"].random.seed()
    sys.modules["torch"].default_generator.seed()
    importlib.invalidate_caches()
    first, *rest = arguments
    if first == "-c":
        sys.argv, sys.path[0] = ["-c", *rest[1:]], ""
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        exec(rest[0], vars(main))
    elif first == "-m":
        sys.argv, sys.path[0] = rest, folder
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.realpath(first))
        runpy.run_path(first, run_name="__main__")


if __name__ == "__main__":
    if sys.argv[1] == "run":
        run(sys.argv[2], sys.argv[3:])
    else:
        succeeded = threading.Event()
        atexit.register(skip_teardown, succeeded)  # The first handler runs last.
        execute(*supervise(serve(socket.socket(fileno=int(sys.argv[2])))))
        succeeded.set()
