"""A complete jmscheck adapter, written from docs/protocol.md.

Its provider is an in-memory broker with queues, topics, acknowledgement and transactions, and it
answers `unsupported` for the rest. To drive a real provider, keep `serve` and replace `Lane`.
"""

from __future__ import annotations

import json
import sys
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import Any

Json = dict[str, Any]
Outcome = str | Json

# The calls that this provider has, each with the fields that it understands.
KNOWN = {
    "connect": {"connection"},
    "start": {"connection"},
    "stop": {"connection"},
    "close": {"object"},
    "create-session": {"connection", "session", "mode", "ignored_mode", "mode_only"},
    "get-mode": {"session"},
    "create-producer": {"session", "producer", "destination"},
    "create-consumer": {"session", "consumer", "destination"},
    "send": {"producer", "message", "destination"},
    "receive": {"consumer", "wait"},
    "receive-no-wait": {"consumer"},
    "acknowledge": {"consumer", "first"},
    "recover": {"session"},
    "commit": {"session"},
    "rollback": {"session"},
}


class JmsError(Exception):
    """Its arguments are the exception's class and text."""


@dataclass(eq=False)
class Message:
    order: int
    name: str
    deliveries: int = 0
    # The consumer that had it last, which gets it again for as long as it is open.
    holder: Endpoint | None = None


@dataclass
class Connection:
    started: bool = False
    closed: bool = False


@dataclass
class Session:
    connection: Connection
    mode: str
    closed: bool = False
    # Sends by destination that await a commit, and receipts with the store that each came from.
    sends: list[tuple[str, str]] = field(default_factory=list)
    receipts: list[tuple[list[Message], Message]] = field(default_factory=list)

    def undo(self) -> None:
        for store, message in self.receipts:
            store.append(message)
        self.receipts.clear()
        self.sends.clear()


@dataclass
class Endpoint:
    """A producer or a consumer."""

    session: Session
    destination: str | None
    store: list[Message] = field(default_factory=list)
    closed: bool = False

    def may_take(self, message: Message) -> bool:
        holder = message.holder
        return holder is None or holder is self or holder.closed or holder.session.closed


def check_open(it: Connection | Session | Endpoint) -> None:
    if it.closed:
        raise JmsError("IllegalStateException", "it is closed")
    if isinstance(it, Endpoint):
        check_open(it.session)
    elif isinstance(it, Session):
        check_open(it.connection)


class Lane:
    """The objects of one trace. It has a broker of its own, so short names cannot clash."""

    def __init__(self) -> None:
        self.connections: dict[str, Connection] = {}
        self.sessions: dict[str, Session] = {}
        self.endpoints: dict[str, Endpoint] = {}
        self.queues: dict[str, list[Message]] = defaultdict(list)
        self.subscribers: dict[str, list[Endpoint]] = defaultdict(list)
        self.order = count()

    def make(self, call: Json) -> Outcome:
        name = call["call"]
        if name not in KNOWN:
            return {"unsupported": f"this provider has no {name}"}
        if unknown := sorted(call.keys() - KNOWN[name] - {"call"}):
            return {"unsupported": f"this provider's {name} has no {unknown[0]}"}
        try:
            if name == "connect":
                self.connections[call["connection"]] = Connection()
            elif name == "close":
                self.close(call["object"])
            elif "connection" in call:
                self.on_connection(self.connections[call["connection"]], call)
            elif "session" in call:
                return self.on_session(self.sessions[call["session"]], call)
            elif name == "send":
                self.send(self.endpoints[call["producer"]], call)
            elif name == "acknowledge":
                self.acknowledge(self.endpoints[call["consumer"]].session)
            else:
                return self.receive(self.endpoints[call["consumer"]], call.get("wait", 0))
        except JmsError as error:
            return {"threw": {"class": error.args[0], "text": error.args[1]}}
        return "ok"

    def close(self, name: str) -> None:
        if name in self.endpoints:
            self.endpoints[name].closed = True
        if name in self.connections:
            self.connections[name].closed = True
        for key, session in self.sessions.items():
            if key == name or session.connection.closed:
                session.closed = True
                session.undo()

    def on_connection(self, connection: Connection, call: Json) -> None:
        check_open(connection)
        if call["call"] == "create-session":
            self.sessions[call["session"]] = Session(connection, call.get("mode", "auto"))
        else:
            connection.started = call["call"] == "start"

    def on_session(self, session: Session, call: Json) -> Outcome:
        check_open(session)
        name = call["call"]
        if name == "get-mode":
            return {"mode": session.mode}
        if name == "create-producer":
            self.endpoints[call["producer"]] = Endpoint(session, call.get("destination"))
        elif name == "create-consumer":
            destination = call["destination"]
            consumer = self.endpoints[call["consumer"]] = Endpoint(session, destination)
            if destination.startswith("q"):
                consumer.store = self.queues[destination]
            else:
                self.subscribers[destination].append(consumer)
        elif (session.mode == "transacted") == (name == "recover"):
            raise JmsError("IllegalStateException", f"a {session.mode} session has no {name}")
        elif name == "commit":
            for destination, message in session.sends:
                self.publish(destination, message)
            session.sends.clear()
            session.receipts.clear()
        else:
            session.undo()
        return "ok"

    def send(self, producer: Endpoint, call: Json) -> None:
        check_open(producer)
        if (producer.destination is None) != ("destination" in call):
            raise JmsError("UnsupportedOperationException", "a send needs exactly one destination")
        destination = producer.destination or call["destination"]
        if producer.session.mode == "transacted":
            producer.session.sends.append((destination, call["message"]))
        else:
            self.publish(destination, call["message"])

    def publish(self, destination: str, name: str) -> None:
        order = next(self.order)
        if destination.startswith("q"):
            self.queues[destination].append(Message(order, name))
        for subscriber in self.subscribers[destination]:
            subscriber.store.append(Message(order, name))

    def receive(self, consumer: Endpoint, wait: int) -> Outcome:
        check_open(consumer)
        session = consumer.session
        ready = [message for message in consumer.store if consumer.may_take(message)]
        if not ready or not session.connection.started:
            # Nothing can arrive meanwhile, since a lane makes one call at a time.
            time.sleep(wait / 1000)
            return "nothing"
        message = min(ready, key=lambda it: it.order)
        consumer.store.remove(message)
        message.deliveries += 1
        message.holder = consumer
        if session.mode in ("client", "transacted"):
            session.receipts.append((consumer.store, message))
        marks = {"redelivered": message.deliveries > 1, "count": message.deliveries}
        return {"received": {"message": message.name, "text": message.name, **marks}}

    def acknowledge(self, session: Session) -> None:
        check_open(session)
        if session.mode == "client":
            session.receipts.clear()


def serve() -> None:
    lanes: dict[int, Lane] = defaultdict(Lane)
    output = threading.Lock()

    def reply(request: Json, body: Json) -> None:
        with output:
            print(json.dumps({"id": request["id"], **body}), flush=True)

    def make(lane: Lane, request: Json) -> None:
        try:
            reply(request, {"type": "outcome", "outcome": lane.make(request["call"])})
        except Exception as error:  # noqa: BLE001
            # The adapter's own failure is never the provider's outcome.
            reply(request, {"type": "trouble", "cause": "lane-lost", "text": repr(error)})

    for line in sys.stdin.buffer:
        request = json.loads(line)
        match request["type"]:
            case "hello":
                reply(request, {"type": "hello", "protocol": 1, "product": "Example", "jms": "2.0"})
            case "call":
                # A call may block. Daemon threads let the adapter exit when its input ends.
                arguments = (lanes[request["lane"]], request)
                threading.Thread(target=make, args=arguments, daemon=True).start()
            case "close-lane":
                lanes.pop(request["lane"], None)
                reply(request, {"type": "done"})
            case "thread-dump":
                reply(request, {"type": "threads", "text": ""})
            case _:
                reply(request, {"type": "done"})


if __name__ == "__main__":
    serve()
