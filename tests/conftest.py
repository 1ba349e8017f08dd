import pytest
from huggingface_hub import constants, get_session, hf_api

from tests.hub.stand_in import StandInHub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in Hub and an empty cache, for this process and its children. No request goes elsewhere."""
    server = StandInHub()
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
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)

    def stay_local(request):
        if not str(request.url).startswith(server.url):
            pytest.fail(f"A request was about to leave for {request.url}")

    hooks = get_session().event_hooks
    monkeypatch.setitem(hooks, "request", [stay_local, *hooks["request"]])
    yield server
    server.shutdown()
    server.server_close()
