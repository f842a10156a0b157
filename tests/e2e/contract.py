"""Checks JSON against proto/openapi.yaml, with as much of YAML and JSON Schema as that uses."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "number": (int, float),
    "integer": (int,),
    "boolean": (bool,),
    "null": (type(None),),
}


def scalar(text):
    if text.startswith("'"):
        return text[1:-1]
    try:
        return json.loads(text)
    except ValueError:
        return text


def inline(text):
    if text[0] not in "[{":
        return scalar(text)
    words = r"'[^']*'|[^\s\[\]{},:]+"
    return json.loads(re.sub(words, lambda word: json.dumps(scalar(word[0])), text))


def block(lines):
    """Takes a mapping or a list from the front of `lines`, which are (indent, text)."""
    indent = lines[0][0]
    result = [] if lines[0][1].startswith("- ") else {}
    while lines and lines[0][0] == indent:
        text = lines.pop(0)[1]
        if isinstance(result, list):
            if re.match(r"- \w+:", text):
                lines.insert(0, (indent + 2, text[2:]))
                result.append(block(lines))
            else:
                result.append(inline(text[2:]))
            continue
        key, value = re.fullmatch(r"(\S+):\s*(.*)", text).groups()
        if value == ">-":
            folded = []
            while lines[0][0] > indent:
                folded.append(lines.pop(0)[1])
            result[scalar(key)] = " ".join(folded)
        else:
            result[scalar(key)] = inline(value) if value else block(lines)
    return result


TEXT = (ROOT / "proto/openapi.yaml").read_text()
CONTRACT = block(
    [(len(line) - len(line.lstrip()), line.strip()) for line in TEXT.splitlines() if line]
)
SCHEMAS = CONTRACT["components"]["schemas"]


def resolve(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return CONTRACT["components"][kind][name]


def faults(value, schema, where=""):
    """Yields what is wrong. Unlike JSON Schema, it takes an undocumented field for a fault."""
    schema = resolve(schema)
    names = schema.get("type", list(TYPES))
    names = [names] if isinstance(names, str) else names
    if not any(type(value) in TYPES[name] for name in names):
        yield f"{where} is no {names}"
        return
    if value not in schema.get("enum", [value]):
        yield f"{where} is {value}"
    if type(value) in TYPES["number"] and not (
        schema.get("minimum", value) <= value <= schema.get("maximum", value)
    ):
        yield f"{where} is out of range"
    if "oneOf" in schema:
        matches = sum(not any(faults(value, one)) for one in schema["oneOf"])
        if matches != 1:
            yield f"{where} matches {matches} alternatives"
    if "items" in schema:
        for index, item in enumerate(value):
            yield from faults(item, schema["items"], f"{where}/{index}")
    for name in schema.get("required", []):
        if name not in value:
            yield f"{where} lacks {name}"
    for name in value if "properties" in schema else []:
        if name in schema["properties"]:
            yield from faults(value[name], schema["properties"][name], f"{where}/{name}")
        else:
            yield f"{where}/{name} is undocumented"


def reply_faults(method, path, reply):
    operation = CONTRACT["paths"].get(path.split("?")[0], {}).get(method.lower())
    if operation:
        response = resolve(operation["responses"][str(reply.status)])
    else:
        response = CONTRACT["components"]["responses"]["Invalid"]
    documented = response.get("headers", {})
    for name, header in documented.items():
        if resolve(header).get("required") and name not in reply.headers:
            yield f"no {name}"
    for name in reply.headers:
        if name.startswith("Tour-") and name not in documented:
            yield f"{name} is undocumented"
    media = reply.headers.get_content_type()
    content = response["content"][media]
    if media.endswith("json"):
        yield from faults(reply.json, content["schema"])
