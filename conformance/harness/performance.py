"""Carries out the steps of one scenario against one server."""

import re
import subprocess
import time

from Tests.testbed import PATIENCE, Client, Server

from . import transcript
from .masks import key_of, mask
from .scenario import REMARK, Step
from .transcript import CLOSED

POLL_INTERVAL = 0.01


class StepError(Exception):
    """The scenario cannot go on."""


class Performance:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.clients: dict[str, Client] = {}
        self.variables = {"HOME": str(server.home), "CR": "\r", "TAB": "\t", "SPACE": " ", "XFF": "\udcff"}
        self.shown: re.Pattern[str] | None = None
        self.last_reply: list[str] = []

    def perform(self, step: Step) -> list[str]:
        """Returns the masked reply, which is empty for a step that reads none."""
        try:
            return self.dispatch(step, re.sub(r"\$\{(\w+)\}", lambda name: self.variables[name[1]], step.argument))
        except KeyError as error:
            raise StepError(f"nothing is named {error}") from error
        except (OSError, subprocess.SubprocessError) as error:
            raise StepError(str(error)) from error

    def dispatch(self, step: Step, argument: str) -> list[str]:
        match step.verb:
            case ">":
                return self.present(command_of(step), self.ask(self.client(step.client), argument))
            case "<":
                return self.present("", transcript.read_reply(self.client(step.client)))
            case ">>":
                transcript.send(self.client(step.client), argument)
            case "?":
                self.wait(self.client(step.client), argument)
            case "@connect":
                name, _, transport = argument.partition(" ")
                self.clients[name] = self.server.connect(self.server.socket if transport else None)
                return [self.clients[name].greeting]
            case "@disconnect":
                self.clients.pop(argument).close()
            case "@show":
                self.shown = re.compile(rf"(?:{argument})(?::|$)|OK$|list_OK$|ACK |{CLOSED}") if argument else None
            case "@let":
                name, _, key = argument.partition(" = ")
                self.variables[name] = {key_of(line): line.partition(": ")[2] for line in self.last_reply}[key]
            case "@shell":
                subprocess.run(argument, shell=True, cwd=self.server.home, check=True)
            case "@exits":
                if status := self.server.process.wait(PATIENCE):
                    raise StepError(f"the server exited with status {status}")
            case verb if verb not in (REMARK, "@config", "@differs"):
                raise StepError("unknown directive")
        return []

    def client(self, name: str) -> Client:
        if name not in self.clients:
            self.clients[name] = self.server.connect()
        return self.clients[name]

    def present(self, command: str, reply: list[str]) -> list[str]:
        self.last_reply = reply
        lines = mask(command, reply, str(self.server.home))
        return [line for line in lines if self.shown is None or self.shown.match(line)]

    def ask(self, client: Client, request: str) -> list[str]:
        reply = transcript.ask(client, request)
        deadline = time.monotonic() + PATIENCE
        while request == "status" and awaits_decoder(reply) and time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL)
            reply = transcript.ask(client, request)
        return reply

    def wait(self, client: Client, argument: str) -> None:
        request, _, condition = argument.rpartition(" => ")
        wanted = not condition.startswith("no ")
        pattern = re.compile(condition.removeprefix("no "))
        deadline = time.monotonic() + PATIENCE
        while True:
            reply = transcript.ask(client, request)
            if reply[-1] != CLOSED and any(pattern.fullmatch(line) for line in reply) == wanted:
                return
            if reply[-1] == CLOSED or time.monotonic() > deadline:
                raise StepError("the condition never held; the last reply was: " + " | ".join(reply)[:600])
            time.sleep(POLL_INTERVAL)


def command_of(step: Step) -> str:
    return step.argument.partition(" ")[0] if step.verb in (">", ">>") else ""


def awaits_decoder(status: list[str]) -> bool:
    """Nightjar answers `play` at once; `audio` appears when the decoder has opened the song."""
    return ("state: play" in status or "state: pause" in status) and "audio" not in map(key_of, status)
