"""The OpenAPI description as a page for people. It has no script, and loads only our own files."""

import json
from collections import defaultdict
from xml.etree.ElementTree import Element, tostring

from tom_graph.values.terms import Json

Content = Element | str

_ENDING = "Refusals", "Shapes"
_BOUNDS = {"minimum": "at least {:g}", "maximum": "at most {:g}", "maxItems": "at most {} items"}


def reference_page(document: Json) -> str:
    info, schemas = document["info"], document["components"]["schemas"]
    by_tag: defaultdict[str, list[tuple[str, str, Json]]] = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            by_tag[operation["tags"][0]].append((method.upper(), path, operation))
    contents, sections, shown = _tag("nav"), [], set[str]()
    for tag, routes in by_tag.items():
        links = (_tag("a", path, href=f"#{each['operationId']}") for _, path, each in routes)
        contents.extend([_tag("h2", tag), *links])
        sections += [_tag("h2", tag), *(_route(*route, schemas, shown) for route in routes)]
    contents.extend([_tag("h2", "Reference"), *(_tag("a", x, href=f"#{x}") for x in _ENDING)])
    responses = next(iter(by_tag.values()))[0][2]["responses"]
    refusals = [[code, each["description"]] for code, each in responses.items() if code >= "400"]
    main = _tag(
        "main",
        _tag("h1", f"{info['title']} {info['version']}"),
        *_paragraphs(info["description"]),
        _tag(
            "p", _tag("a", "OpenAPI", href="openapi.json"), " · ", _tag("a", "Explorer", href=".")
        ),
        *sections,
        _tag("h2", "Refusals", id="Refusals"),
        _tag("p", "Each comes as a ", _tag("a", "Problem", href="#Problem"), "."),
        _table(["Status", "Cause"], refusals),
        _tag("h2", "Shapes", id="Shapes"),
        *(_shape(name, schemas[name]) for name in sorted(schemas.keys() - shown)),
    )
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", f"The API · {info['title']}"),
        _tag("link", rel="icon", href="static/icon.svg"),
        _tag("link", rel="stylesheet", href="static/reference.css"),
    )
    page = _tag("html", head, _tag("body", contents, main), lang="en")
    return "<!doctype html>" + tostring(page, "unicode", method="html")


def _route(method: str, path: str, operation: Json, schemas: Json, shown: set[str]) -> Element:
    """`shown` collects the schemas of bodies, which stand here and need no entry of their own."""
    parts = [_tag("h3", _tag("b", method), " ", path), *_paragraphs(operation.get("description"))]
    if parameters := operation.get("parameters"):
        rows = [_field(each["name"], each["schema"], each["required"]) for each in parameters]
        parts.append(_table(["Parameter", "Type", "Meaning"], rows))
    for kind, content in operation.get("requestBody", {}).get("content", {}).items():
        if name := _referred(content.get("schema", {})):
            shown.add(name)
            parts.append(_fields(schemas[name]))
        else:
            parts.append(_tag("p", "Takes a body of ", _tag("code", kind), "."))
    gives: list[list[Content]] = [
        _type(content.get("schema", {})) if kind == "application/json" else [_tag("code", kind)]
        for kind, content in operation["responses"]["200"]["content"].items()
    ]
    parts.append(_tag("p", "Gives ", *_either(gives), "."))
    return _tag("section", *parts, id=operation["operationId"])


def _shape(name: str, schema: Json) -> Element:
    body = _fields(schema) if "properties" in schema else _tag("p", *_type(schema))
    return _tag("section", _tag("h3", name), *_paragraphs(schema.get("description")), body, id=name)


def _fields(schema: Json) -> Element:
    required, fields = schema.get("required", ()), schema["properties"]
    names = sorted(fields, key=lambda name: name not in required)
    rows = [_field(name, fields[name], name in required) for name in names]
    return _table(["Field", "Type", "Meaning"], rows)


def _field(name: str, schema: Json, is_required: bool) -> list[Content]:
    meaning = _tag("span", *_prose(schema.get("description", "")))
    if schema.get("default") not in (None, [], ""):
        meaning.append(_tag("small", "By default ", _json(schema["default"])))
    for example in schema.get("examples", ()):
        meaning.append(_tag("small", "Such as ", _json(example)))
    label = _tag("span", _tag("code", name), "" if is_required else _tag("small", "optional"))
    return [label, _tag("span", *_type(schema)), meaning]


def _type(schema: Json) -> list[Content]:
    if name := _referred(schema):
        return [_tag("a", name, href=f"#{name}")]
    if "enum" in schema:
        return _either([[_json(value)] for value in schema["enum"]])
    if "anyOf" in schema:
        return _either(list(map(_type, schema["anyOf"])))
    bounds = [f", {words.format(schema[key])}" for key, words in _BOUNDS.items() if key in schema]
    for key, words in ("items", "list of "), ("additionalProperties", "object of "):
        if schema.get(key) and isinstance(schema[key], dict):
            return [words, *_type(schema[key]), *bounds]
    return [schema.get("type", "any"), *bounds]


def _either(choices: list[list[Content]]) -> list[Content]:
    return [part for choice in choices for part in (" or ", *choice)][1:]


def _referred(schema: Json) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def _json(value: object) -> Element:
    return _tag("code", json.dumps(value, ensure_ascii=False))


def _paragraphs(text: str | None) -> list[Element]:
    return [_tag("p", *_prose(each)) for each in (text or "").split("\n\n") if each]


def _prose(text: str) -> list[Content]:
    return [_tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`"))]


def _table(headings: list[str], rows: list[list[Content]]) -> Element:
    body = (_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows)
    return _tag("table", _tag("tr", *(_tag("th", each) for each in headings)), *body)


def _tag(tag: str, /, *contents: Content, **attributes: str) -> Element:
    element = Element(tag, attributes)
    for content in contents:
        if not isinstance(content, str):
            element.append(content)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + content
        else:
            element.text = (element.text or "") + content
    return element
