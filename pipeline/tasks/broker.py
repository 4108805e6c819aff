"""Django-Q's pusher and monitor exit on a database error. The cluster would end with them, and its replies be lost."""

import time
from contextlib import suppress
from typing import Any

from django.db import Error, connection
from django_q.brokers.orm import ORM

from pipeline.models.connections import RETRY_SECONDS


class PatientBroker(ORM):  # type: ignore[misc]
    def dequeue(self) -> Any:
        try:
            return super().dequeue()
        except Error:
            connection.close()
            time.sleep(RETRY_SECONDS)
            return None

    def acknowledge(self, task_id: int) -> None:
        with suppress(Error):  # The task is then delivered again, which each of ours allows.
            super().acknowledge(task_id)
