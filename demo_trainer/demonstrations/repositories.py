"""Creating a Hub repository for a demonstration, which holds training sentences, and retrying the Hub."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError

from ..errors import PushError

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1, 2, 4, 8)
_PASSING_STATUSES = (429, 500, 502, 503, 504)

Result = TypeVar("Result")


def retried(request: Callable[[], Result]) -> Result:
    """Repeat `request` while the Hub answers with an error that tends to pass.

    The client retries the upload of a file, but not the creation of a repository or a commit.
    """
    for seconds in RETRY_SECONDS:
        try:
            return request()
        except HfHubHTTPError as error:
            status = error.response.status_code
            if status not in _PASSING_STATUSES:
                raise
            logger.warning("The Hub answered with the error %d. Trying again in %d s.", status, seconds)
            time.sleep(seconds)
    return request()


def create_repository(repo_id: str, private: bool | None, token: str | bool | None) -> str:
    """Make the repository if need be, and return its id with its owner.

    A new one is private unless `private` is False. One that exists keeps its visibility.
    """
    api = HfApi(token=token)
    repo_id = retried(lambda: api.create_repo(repo_id, private=private is not False, exist_ok=True)).repo_id
    is_private = retried(lambda: api.model_info(repo_id)).private
    if private and not is_private:
        raise PushError(f"{repo_id} exists and is public. Make it private, or choose another repository")
    if private is None and not is_private:
        logger.warning("%s is public, so anyone can read the training sentences and names in it.", repo_id)
    if private is False and is_private:
        logger.warning("%s exists and stays private. Its settings on the Hub can make it public.", repo_id)
    return repo_id
