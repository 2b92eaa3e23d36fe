"""A crawl that runs while people screen, and can be watched and stopped."""

import threading
import time
from typing import Any

from graphscreen.errors import GraphscreenError
from graphscreen.progress import Progress
from graphscreen.project import Project


class _Stopped(BaseException):
    pass


class BackgroundCrawl(Progress):
    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._state: dict[str, Any] = {"task": "", "done": 0, "total": 0, "seconds_left": None}
        self._messages: list[str] = []
        self._began, self.stopping = 0.0, False

    @property
    def state(self) -> dict[str, Any]:
        return self._state | {"running": bool(self._thread and self._thread.is_alive()), "messages": self._messages}

    def update(self, task: str, done: int, total: int) -> None:
        if self.stopping:
            raise _Stopped
        if task != self._state["task"]:
            self._began = time.monotonic()
        left = (time.monotonic() - self._began) * (total - done) / done if done else None
        self._state = {"task": task, "done": done, "total": total, "seconds_left": left}

    def warn(self, message: str) -> None:
        self._messages.append(message)

    def start(self, project: Project, **options: Any) -> None:
        def work() -> None:
            try:
                own = Project(project.path, project.review.name, self)
                complete = own.crawl(**options).complete
                own.publish()
                self.warn(
                    "The crawl is complete." if complete else "The crawl is not complete. Start it again to go on."
                )
            except _Stopped:
                self.warn("Stopped. Starting again goes on from here.")
            except (GraphscreenError, OSError) as error:
                self.warn(str(error))

        if not self.state["running"]:
            self._messages, self.stopping = [], False
            self._thread = threading.Thread(target=work, daemon=True)
            self._thread.start()
