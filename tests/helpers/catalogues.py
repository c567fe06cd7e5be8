"""Every catalogue in the project, found by its English file, and the source files that may use it."""

import ast
import importlib
import inspect
import re
from functools import cache
from string import Formatter

from scenelog.app.narration.lines import LineMaker
from scenelog.text.messages import Catalogue
from support import ROOT

FOLDERS = ("text", "events", "projections", "scenes", "app", "examples")


def _files(pattern):
    found = (file for folder in FOLDERS for file in sorted((ROOT / folder).rglob(pattern)))
    return [file for file in found if not {"build", ".venv", "tests"} & set(file.relative_to(ROOT).parts)]


CATALOGUES = {
    str(file.relative_to(ROOT)).replace("/en/", "/*/"): Catalogue(file.stem, file.parents[1])
    for file in _files("*.po")
    if file.parent.name == "en"
}
SOURCES = {file: ast.parse(file.read_text(encoding="utf-8")) for file in _files("*.py")}


def placeholders(sentence):
    return {field for _, field, _, _ in Formatter().parse(sentence) if field}


def spellings(node):
    """The texts that an expression can come to. A NUL stands for a part that only a run can tell."""
    match node:
        case ast.Constant(value=str(text)):
            return {text}
        case ast.IfExp():
            return spellings(node.body) | spellings(node.orelse)
        case ast.FormattedValue():
            return spellings(node.value)
        case ast.BinOp(op=ast.Mult()):
            return spellings(node.left) | {""}
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            texts = {""}
            for part in node.values if isinstance(node, ast.JoinedStr) else (node.left, node.right):
                texts = {start + end for start in texts for end in spellings(part)}
            return texts
    return {"\0"}


@cache
def written_in_code():
    """The whole texts, the patterns with parts left open, and the names that could fill those parts."""
    texts, names = set(), {file.stem for file in _files("*.toml")}
    for node in (node for tree in SOURCES.values() for node in ast.walk(tree)):
        texts |= spellings(node)
        if name := getattr(node, "id", None) or getattr(node, "arg", None):
            names.add(name)
        if isinstance(node, ast.ClassDef):  # An event's tag is its class's name, with hyphens.
            texts.add(re.sub("(?<=.)([A-Z])", r"-\1", node.name).lower())
    for file in (*_files("*.js"), *_files("*.html")):
        code = re.sub(r"\$\{[^{}]*\}|\{\{ \w+ \}\}", "\0", source := file.read_text(encoding="utf-8"))
        texts |= {*re.findall(r"""(?<=["'`])[\w.\0-]+(?=["'`])""", source + code)}
        texts |= {f"{start}\0" for start in re.findall(r"""["']([\w.-]+)["'] ~""", source)}
        names |= {*re.findall(r"\w+", source)}
    open_texts = [text for text in texts if "\0" in text and re.fullmatch(r"[\w.\0-]*[a-z][\w.\0-]*", text)]
    patterns = [re.compile(re.escape(text).replace("\0", "(.*)")) for text in open_texts]
    return texts, patterns, names


def is_used(key):
    texts, patterns, names = written_in_code()

    def is_known(part):
        return part in texts or part in names or part.isdecimal() or (part != key and is_used(part))

    matches = filter(None, (pattern.fullmatch(key) for pattern in patterns))
    return key in texts or any(all(map(is_known, match.groups())) for match in matches)


def catalogue_behind(function, module):
    """The one that a call takes its key from: `words(…)`, `Refused(…)`, `Refused.words(…)` or `say(…)`."""
    try:
        called = (
            eval(ast.unparse(function), vars(module))
            if re.fullmatch(r"[\w.]+", ast.unparse(function))
            else None
        )
    except (NameError, AttributeError):
        return None
    if isinstance(called, LineMaker) or (inspect.isclass(called) and issubclass(called, Exception)):
        called = getattr(called, "words", None)
    return called if isinstance(called, Catalogue) else None


def calls_with_keys():
    for file, tree in SOURCES.items():
        parts = file.relative_to(ROOT).with_suffix("").parts
        if parts[0] == "examples" or parts[-1] == "__main__":
            continue
        module = importlib.import_module(".".join(("scenelog", *parts)).removesuffix(".__init__"))
        for call in ast.walk(tree):
            keys = spellings(call.args[0]) if isinstance(call, ast.Call) and call.args else ()
            if (keys := [key for key in keys if "\0" not in key]) and (
                words := catalogue_behind(call.func, module)
            ):
                yield from ((f"{file.name}:{call.lineno}", words, key, call) for key in keys)
