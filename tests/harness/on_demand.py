import threading
from pathlib import Path
from typing import Any

from .cluster import Cluster
from .database import Database


class DatabaseOnDemand(Database):
    """Behaves as an empty database, but is made only at its first use.

    Creating the schema costs more than most tests do. So if that first use would create it, a template is copied.
    """

    def __init__(self, cluster: Cluster) -> None:
        super().__init__("", "")
        del self.url, self.name
        self._cluster = cluster
        self._creating = threading.Lock()
        self.exists = False

    def __getattr__(self, attribute: str) -> Any:
        self._create(migrated=False)
        return object.__getattribute__(self, attribute)

    def _create(self, migrated: bool) -> None:
        with self._creating:
            if not self.exists:
                made = self._cluster.create_database(migrated)
                self.url, self.name, self.exists = made.url, made.name, True

    def migrate(self) -> None:
        self._create(migrated=True)
        super().migrate()

    def import_file(self, path: Path, world: str = "main", **flags: Any) -> None:
        self._create(migrated=True)
        super().import_file(path, world, **flags)
