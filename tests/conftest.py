import logging

import pytest


@pytest.fixture(autouse=True)
def package_logger(monkeypatch):
    """Entry points give it a handler of their own, which would hide later warnings from caplog."""
    logger = logging.getLogger("demo_trainer")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in Hub and an empty cache, for this process and its children. No request goes elsewhere."""
    from huggingface_hub import constants, get_session, hf_api
    from transformers.utils import hub as transformers_hub

    from tests.checkpoints.stand_in import StandInHub

    server, clients = StandInHub(), (hf_api.api, transformers_hub.hf_api())
    home = tmp_path / "hf-home"
    for name, value in {"HF_ENDPOINT": server.url, "HF_HOME": home, "HF_HUB_DISABLE_XET": 1}.items():
        monkeypatch.setenv(name, str(value))
    for name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    # The client read the environment when it was imported.
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(constants, name, value)
    for client in clients:
        monkeypatch.setattr(client, "endpoint", server.url)

    monkeypatch.setattr("demo_trainer.demonstrations.repositories.RETRY_SECONDS", (0, 0))

    def stay_local(request):
        if not str(request.url).startswith(server.url):
            pytest.fail(f"A request was about to leave for {request.url}")

    hooks = get_session().event_hooks
    monkeypatch.setitem(hooks, "request", [stay_local, *hooks["request"]])
    yield server
    server.shutdown()
    server.server_close()
