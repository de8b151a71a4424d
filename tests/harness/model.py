"""The visible world, kept from messages by the rule in docs/protocol.md and by nothing else."""

from .motion import Terrain
from .web import Json

POSITION = ("tile_x", "tile_y", "world_tile_x", "world_tile_y", "facing")


class Gap(AssertionError):
    """A map's revisions skipped a number. A real client would resync; no test should need to."""


class Model:
    """maps[map_id] is as in a snapshot, but with its characters, NPCs and props keyed by id, and its tiles by place."""

    def __init__(self, snapshot: Json = None) -> None:
        self.world: str | None = None
        self.character_id: str | None = None
        self.maps: dict[str, Json] = {}
        self.locked_gates: set[str] = set()
        self.access: dict[str, bool] = {}
        self.private_state: dict[str, Json] = {}
        self.results: dict[int | None, Json] = {}  # By sequence.
        self.snapshots = 0
        if snapshot:
            self._world_snapshot(snapshot)

    def apply(self, message: Json) -> None:
        kind, payload = message["type"], message.get("payload") or {}
        if "reply_to" in message and kind != "world_snapshot":
            return
        if kind == "map_entered" or "map_revision" not in payload or self._take_revision(kind, payload):
            getattr(self, f"_{kind}", lambda _: None)(payload)

    def _take_revision(self, kind: str, payload: Json) -> bool:
        own_step = kind == "movement_applied" and payload["character_id"] == self.character_id
        assert not payload.get("hidden") or payload["character_id"] == self.character_id, payload
        held = self.maps.get(payload["map_id"])
        if held is None:
            assert own_step, f"{kind} for a map that is not watched: {payload}"
            return False
        if payload["map_revision"] <= held["map_revision"]:
            return own_step or "hidden" in payload
        if payload.get("since_revision", payload["map_revision"] - 1) > held["map_revision"]:
            raise Gap(f"held revision {held['map_revision']}, got {kind} {payload}")
        held["map_revision"] = payload["map_revision"]
        return True

    def _world_snapshot(self, snapshot: Json) -> None:
        self.world, self.character_id = snapshot["world"], snapshot["character_id"]
        self.locked_gates, self.access = set(snapshot["locked_gates"]), dict(snapshot["access"])
        self.private_state = dict(snapshot.get("private_state", {}))
        self.snapshots += 1
        self.maps = {}
        for entry in snapshot["maps"]:
            self._map_entered(entry)

    def _map_entered(self, entry: Json) -> None:
        self.maps[entry["map_id"]] = entry | {
            "characters": {character["character_id"]: dict(character) for character in entry["characters"]},
            "npcs": {npc["npc_id"]: dict(npc) for npc in entry["npcs"]},
            "props": {prop["prop_id"]: dict(prop) for prop in entry.get("props", ())},
            "tiles": {(x, y): terrain for x, y, terrain in entry.get("tiles", ())},
        }

    def _map_left(self, payload: Json) -> None:
        del self.maps[payload["map_id"]]

    def _put(self, group: str, key: str, payload: Json) -> None:
        body = {name: value for name, value in payload.items() if name != "map_id" and "revision" not in name}
        self.maps[payload["map_id"]][group][payload[key]] = body

    def _character_entered(self, payload: Json) -> None:
        self._put("characters", "character_id", payload)

    _character_updated = _character_entered

    def _npc_state_update(self, payload: Json) -> None:
        self._put("npcs", "npc_id", payload)

    def _character_left(self, payload: Json) -> None:
        del self.maps[payload["map_id"]]["characters"][payload["character_id"]]

    def _npc_left(self, payload: Json) -> None:
        del self.maps[payload["map_id"]]["npcs"][payload["npc_id"]]

    def _movement_applied(self, payload: Json) -> None:
        characters = self.maps[payload["map_id"]]["characters"]
        if payload["character_id"] != self.character_id or self.character_id in characters:
            characters[payload["character_id"]].update({name: payload[name] for name in POSITION})

    def _movement_records(self, payload: Json) -> None:
        held = self.maps[payload["map_id"]]
        owners = {owner["record_id"]: owner for group in ("characters", "npcs") for owner in held[group].values()}
        for record in payload["records"]:
            owners[record[0]].update(record=record, record_tick=payload["tick"])

    def _tiles_changed(self, payload: Json) -> None:
        self.maps[payload["map_id"]]["tiles"].update({(x, y): terrain for x, y, terrain in payload["tiles"]})

    def _prop_updated(self, payload: Json) -> None:
        self._put("props", "prop_id", payload)

    def _prop_removed(self, payload: Json) -> None:
        del self.maps[payload["map_id"]]["props"][payload["prop_id"]]

    def _private_state(self, payload: Json) -> None:
        self.private_state[payload["key"]] = payload["value"]
        if payload["value"] is None:
            del self.private_state[payload["key"]]

    def _action_result(self, payload: Json) -> None:
        self.results[payload["sequence"]] = payload

    def _gate_locked(self, payload: Json) -> None:
        (self.locked_gates.add if payload["locked"] else self.locked_gates.discard)(payload["name"])

    def _gate_access(self, payload: Json) -> None:
        self.access[payload["name"]] = payload["allowed"]
        if payload["allowed"] is None:
            del self.access[payload["name"]]

    @property
    def characters(self) -> dict[str, Json]:
        return {key: value for held in self.maps.values() for key, value in held["characters"].items()}

    @property
    def npcs(self) -> dict[str, Json]:
        return {key: value for held in self.maps.values() for key, value in held["npcs"].items()}

    @property
    def props(self) -> dict[str, Json]:
        return {key: value for held in self.maps.values() for key, value in held["props"].items()}

    @property
    def tiles(self) -> dict[tuple[int, int], str]:
        """The terrains that the server has named, by world tile. A restored one stays, with the import's name."""
        return {
            (held["origin_x"] + x, held["origin_y"] + y): terrain
            for held in self.maps.values()
            for (x, y), terrain in held["tiles"].items()
        }

    def tile_of(self, name: str) -> tuple[int, int] | None:
        """Of a character or an NPC, in full detail. None if it is not in view."""
        owner = (self.npcs | self.characters).get(name)
        return (owner["world_tile_x"], owner["world_tile_y"]) if owner else None

    def position_of(self, name: str, tick: int, terrain: Terrain) -> tuple[float, float]:
        """Of a character or an NPC after that tick, from its last record."""
        owner = (self.npcs | self.characters)[name]
        return terrain.run(owner["record"], tick - owner["record_tick"])
