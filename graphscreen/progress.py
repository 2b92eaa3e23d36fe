"""How long work tells its caller what is going on."""

import logging


class Progress:
    """Receives progress and warnings. This one logs the warnings; interfaces subclass it."""

    def update(self, task: str, done: int, total: int) -> None:
        """`done` of `total` steps of `task` are finished."""

    def warn(self, message: str) -> None:
        logging.getLogger("graphscreen").warning(message)


QUIET = Progress()
