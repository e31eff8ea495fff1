"""A client that calls an operation by its name, as one member of the invented study."""

import json
from datetime import timedelta
from functools import cache

import requests
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from restapi import routes, tokens
from restapi.schema import openapi


def token_of(actor, days=1):
    return tokens.create_token(actor, name="A test", expires_at=timezone.now() + timedelta(days=days))


@cache
def operations():
    """By name, each method and address that the API routes, with braces around the address's parts."""

    def walk(patterns, prefix):
        for pattern in patterns:
            address = prefix + str(pattern.pattern)
            if hasattr(pattern, "url_patterns"):
                yield from walk(pattern.url_patterns, address)
                continue
            for kind in ("uuid", "int", "slug", "str"):
                address = address.replace(f"<{kind}:", "{")
            for method, endpoint in pattern.callback.cls.endpoints.items():
                yield endpoint.act.__name__, (method, address.replace(">", "}"))

    found = list(walk(routes.urlpatterns, "/"))
    assert len(dict(found)) == len(found), "Two operations share a name."
    return dict(found)


@cache
def described():
    return schemathesis.openapi.from_dict(json.loads(json.dumps(openapi())))


def check_shape(operation, response):
    """Whatever a test is answered must be what the OpenAPI description promises."""
    method, address = operations()[operation]
    promised = openapi()["paths"][address][method]["responses"][str(response.status_code)]
    media_type = response.get("Content-Type", "").partition(";")[0]
    assert media_type in promised.get("content", [""]), operation
    if media_type == "application/json" and response.status_code < 300:
        sent = requests.Request(method, "http://testserver").prepare()
        answer = schemathesis.Response(
            response.status_code, {"content-type": [media_type]}, response.content, sent, 0, False
        )
        described()[address][method].validate_response(answer)
    elif media_type == "application/json":
        assert {"detail"} <= set(response.json()) <= {"detail", "fields", "question"}


class Api:
    def __init__(self, actor=None, *, token=None, **parts):
        self.token = token or (actor and token_of(actor))
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"} if self.token else {}
        )
        self.parts = {"study_id": actor and actor.study.pk, "number": 1, "round_number": 1, "decode": 1} | parts

    def address(self, operation, **parts):
        return operations()[operation][1].format(**self.parts | parts)

    def send(self, operation, body=None, *, query="", headers=None, file_name="file.csv", **parts):
        method, address = operations()[operation][0], self.address(operation, **parts) + (query and f"?{query}")
        if body and "file" in body:
            file = SimpleUploadedFile(file_name, body["file"])
            return self.client.post(address, body | {"file": file}, headers=headers)
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method.upper(), address, data, "application/json", headers=headers)

    def __call__(self, operation, body=None, **how):
        """The answer to a request that must succeed: JSON, a file's bytes or None."""
        response = self.send(operation, body, **how)
        assert response.status_code < 300, response.content
        check_shape(operation, response)
        if not response.content:
            return None
        return response.json() if response["Content-Type"] == "application/json" else response.content

    def all(self, operation, body=None, **how):
        return self(operation, body, **how)["results"]

    def refused(self, status, operation, body=None, **how):
        response = self.send(operation, body, **how)
        assert response.status_code == status, response.content
        check_shape(operation, response)
        return response.json()
