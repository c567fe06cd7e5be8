"""The REST API: its routes, and the failures that a test plans for them."""

import json
import re
import traceback
from dataclasses import dataclass, field

from aiohttp import web

from .limits import ApiError, Violation, check_commands, check_message

ROUTES = []


@dataclass
class Request:
    """One request of the bot's. `path` omits "/api/v10", and `status` is "drop" if no answer was sent."""

    method: str
    path: str
    query: dict
    body: object
    raw: bytes = field(repr=False)
    status: object = None


@dataclass
class Failure:
    """A failure planned by `Discord.fail_next`."""

    method: str
    pattern: str
    status: object
    after_effect: bool
    times: int


def route(method, pattern):
    def register(handler):
        ROUTES.append((method, re.compile(pattern), handler))
        return handler

    return register


def _json(status, body, **headers):
    """A JSON response with no charset in its type, which discord.py would take for plain text."""
    headers |= {"Content-Type": "application/json", "Via": "1.1 standin"}
    return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)


class Rest:
    """Discord's side of every HTTP request."""

    def __init__(self, discord):
        self.discord, self.failures, self.nonces = discord, [], {}

    async def serve(self, http):
        body, raw = await self._read(http)
        request = Request(http.method, http.path.removeprefix("/api/v10"), dict(http.query), body, raw)
        with self.discord.changing():
            self.discord.requests.append(request)
            failure = self._take_failure(request)
            if not failure or failure.after_effect:
                response = self._answer(request, http.headers.get("Authorization"))
            request.status = failure.status if failure else response.status
            if not failure:
                return response
            if failure.after_effect and request.path.endswith("/callback"):
                self.discord.answers[request.path.split("/")[-2]].may_repeat = True
        if failure.status == 429:
            return _json(
                429, {"message": "You are being rate limited.", "retry_after": 0.005, "global": False}
            )
        if failure.status == "drop":
            http.transport.abort()
            return web.Response()
        return web.Response(status=failure.status, text="The stand-in failed as planned.")

    async def _read(self, http):
        """A request's JSON and its bytes. Uploaded files join both, and keep their bytes under "data"."""
        if http.content_type != "multipart/form-data":
            raw = await http.read()
            return json.loads(raw) if raw else {}, raw
        parts = {part.name: bytes(await part.read()) async for part in await http.multipart()}
        body = json.loads(parts["payload_json"])
        for file in body.get("data", body).get("attachments", ()):
            if (data := parts.get(f"files[{file['id']}]")) is not None:
                url = f"{self.discord.url}/attachments/{file['filename']}"
                file.update(data=data, size=len(data), url=url, proxy_url=url)
        return body, b"\n".join(parts.values())

    def _take_failure(self, request):
        for failure in self.failures:
            if (
                failure.times
                and failure.method == request.method
                and re.search(failure.pattern, request.path)
            ):
                failure.times -= 1
                return failure
        return None

    def _answer(self, request, authorization):
        try:
            needs_token = not request.path.startswith(("/interactions/", "/webhooks/"))
            if needs_token and authorization != f"Bot {self.discord.token}":
                raise ApiError(401, 0, "401: Unauthorized")
            for method, pattern, handler in ROUTES:
                if method == request.method and (match := pattern.fullmatch(request.path)):
                    body = handler(self, request, *match.groups())
                    return web.Response(status=204) if body is None else _json(200, body)
            raise Violation("The stand-in has no such route", 404, 0)
        except ApiError as error:
            if isinstance(error, Violation):
                self.discord.violations.append(f"{request.method} {request.path}: {error} ({error.code})")
            return _json(error.status, {"code": error.code, "message": str(error)})
        except Exception:
            self.discord.violations.append(
                f"The stand-in could not read {request}:\n{traceback.format_exc()}"
            )
            return _json(400, {"code": 50035, "message": "Invalid Form Body"})

    @route("GET", "/users/@me")
    def get_bot(self, request):
        return self.discord.bot.payload()

    @route("GET", "(?:/oauth2)?/applications/@me")
    def get_application(self, request):
        return {
            "id": str(self.discord.application_id),
            "name": self.discord.bot.name,
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self.discord.owner.payload(),
            "verify_key": "",
            "flags": 0,
        }

    @route("GET", r"/guilds/(\d+)/members/(\d+)")
    def get_member(self, request, server_id, user_id):
        for member in self._server(server_id).members:
            if member.id == int(user_id):
                return member.payload()
        raise ApiError(404, 10007, "Unknown Member")

    @route("GET", r"/applications/(\d+)(?:/guilds/(\d+))?/commands")
    def get_commands(self, request, application_id, server_id):
        return self._command_holder(application_id, server_id).commands

    @route("PUT", r"/applications/(\d+)(?:/guilds/(\d+))?/commands")
    def put_commands(self, request, application_id, server_id):
        holder = self._command_holder(application_id, server_id)
        check_commands(request.body)
        ids = {command["name"]: command["id"] for command in holder.commands}
        shared = {"type": 1, "application_id": application_id} | (
            {"guild_id": server_id} if server_id else {}
        )
        holder.commands = [
            command | shared | {"id": ids.get(command["name"]) or str(self.discord.new_id())}
            for command in request.body
        ]
        return holder.commands

    @route("GET", r"/channels/(\d+)")
    def get_channel(self, request, channel_id):
        return self._channel(channel_id).payload()

    @route("PATCH", r"/channels/(\d+)")
    def unarchive(self, request, channel_id):
        channel = self._channel(channel_id)
        if not channel.parent or request.body != {"archived": False}:
            raise ApiError(403, 50013, "Missing Permissions")
        channel.require("send_messages_in_threads")
        channel.wake()
        return channel.payload()

    @route("GET", r"/channels/(\d+)/messages")
    def get_history(self, request, channel_id):
        channel, query = self._channel(channel_id), request.query
        limit = int(query.get("limit", 50))
        if not 1 <= limit <= 100 or query.keys() - {"limit"} not in (set(), {"before"}, {"after"}):
            raise Violation(f"History takes a limit of 1 to 100, and either before or after: {query}")
        messages = channel.messages if channel.permissions.read_message_history else []
        if "after" in query:
            page = [message for message in messages if message.id > int(query["after"])][:limit]
        else:
            page = [message for message in messages if message.id < int(query.get("before", 2**64))][-limit:]
        return [message.payload() for message in reversed(page)]

    @route("POST", r"/channels/(\d+)/messages")
    def post_message(self, request, channel_id):
        channel, body = self._channel(channel_id), request.body
        channel.require("send_messages_in_threads" if channel.parent else "send_messages")
        self._require_for(channel, body)
        check_message(body)
        nonce = str(body["nonce"]) if "nonce" in body else None
        message = self.nonces.get(nonce) if body.get("enforce_nonce") else None
        if not message:
            message = channel.post(self.discord.bot, body)
            message.record(request.raw)
            if nonce:
                self.nonces[nonce] = message
        return message.payload() | ({"nonce": message.nonce} if nonce else {})

    @route("GET", r"/channels/(\d+)/messages/(\d+)")
    def get_message(self, request, channel_id, message_id):
        if not self._channel(channel_id).permissions.read_message_history:
            raise ApiError(403, 50001, "Missing Access")
        return self._message(channel_id, message_id).payload()

    @route("PATCH", r"/channels/(\d+)/messages/(\d+)")
    def edit_message(self, request, channel_id, message_id):
        message = self._message(channel_id, message_id)
        if message.author is not self.discord.bot:
            raise Violation("Cannot edit a message authored by another user", 403, 50005)
        self._require_for(message.channel, request.body)
        message.edit(request.body, request.raw)
        return message.payload()

    @route("DELETE", r"/channels/(\d+)/messages/(\d+)")
    def delete_message(self, request, channel_id, message_id):
        message = self._message(channel_id, message_id)
        if message.author is not self.discord.bot:
            message.channel.require("manage_messages")
        message.delete()

    @route("POST", r"/interactions/(\d+)/([^/]+)/callback")
    def respond(self, request, interaction_id, token):
        answer = self.discord.answers.get(token)
        if not answer or answer.id != int(interaction_id):
            raise Violation("Unknown interaction", 404, 10062)
        reply = answer.respond(request.body["type"], request.body.get("data") or {}, request.raw)
        return reply if request.query.get("with_response", "").lower() in ("1", "true") else None

    @route("POST", r"/webhooks/(\d+)/([^/]+)")
    def follow_up(self, request, application_id, token):
        return self._answered(application_id, token).follow_up(request.body, request.raw).payload()

    @route("GET", r"/webhooks/(\d+)/([^/]+)/messages/(\d+|@original)")
    def get_answer(self, request, application_id, token, name):
        return self._answered(application_id, token).find(name).payload()

    @route("PATCH", r"/webhooks/(\d+)/([^/]+)/messages/(\d+|@original)")
    def edit_answer(self, request, application_id, token, name):
        answer = self._answered(application_id, token)
        return answer.edit(answer.find(name), request.body, request.raw).payload()

    @route("DELETE", r"/webhooks/(\d+)/([^/]+)/messages/(\d+|@original)")
    def delete_answer(self, request, application_id, token, name):
        answer = self._answered(application_id, token)
        answer.delete(answer.find(name))

    def _answered(self, application_id, token):
        answer = self.discord.answers.get(token)
        if not answer or not answer.response_type or int(application_id) != self.discord.application_id:
            raise Violation("Unknown Webhook: the interaction has had no first response", 404, 10015)
        if answer.expired:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        return answer

    def _command_holder(self, application_id, server_id):
        if int(application_id) != self.discord.application_id:
            raise Violation("Unknown Application", 404, 10002)
        return self._server(server_id) if server_id else self.discord

    def _server(self, server_id):
        for server in self.discord.servers:
            if server.id == int(server_id) and server.joined:
                return server
        raise ApiError(403, 50001, "Missing Access")

    def _channel(self, channel_id):
        channel = self.discord.channels.get(int(channel_id))
        if not channel or channel.deleted:
            raise ApiError(404, 10003, "Unknown Channel")
        if not channel.server.joined or not channel.permissions.view_channel:
            raise ApiError(403, 50001, "Missing Access")
        return channel

    def _message(self, channel_id, message_id):
        for message in self._channel(channel_id).messages:
            if message.id == int(message_id):
                return message
        raise ApiError(404, 10008, "Unknown Message")

    def _require_for(self, channel, body):
        for key, permission in (("embeds", "embed_links"), ("attachments", "attach_files")):
            if body.get(key):
                channel.require(permission)
