"""JSON bytes to typed records: quickly when they are as they should be, patiently when not."""

import json
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

T = TypeVar("T")
Upgrade = Callable[[dict[str, Any]], None]
"""Rewrites a record in place. It sees only those that failed to decode as they stood."""

_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


class Malformed(ValueError):
    """The bytes are not the record that was expected. The caller knows where they lie."""


class Incidental:
    """Marks a Struct on which no score rests, such as settings. Its fields all have defaults.

    A field of it that has another type than expected is left out, and the file is still read.
    """

    __slots__ = ()


def decode(source: bytes, shape: type[T], upgrade: Upgrade | None = None) -> T:
    try:
        try:
            record: T = _decoder(shape).decode(source)
            return record
        except (msgspec.DecodeError, UnicodeDecodeError):
            return _decode_patiently(source, shape, upgrade)
    except RecursionError:
        raise Malformed("its JSON is nested too deeply") from None
    except UnicodeDecodeError as error:
        raise Malformed(f"it is not UTF-8 text at byte {error.start}") from None
    except json.JSONDecodeError as error:
        raise Malformed(f"it is not valid JSON: {error}") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise Malformed(f"it does not have the expected form: {error}") from None


def _decode_patiently(source: bytes, shape: type[T], upgrade: Upgrade | None) -> T:
    """The standard parser also reads NaN, Infinity and lone surrogates, which msgspec refuses."""
    record = json.loads(source.decode("utf-8-sig"))
    if upgrade and isinstance(record, dict):
        upgrade(record)
    try:
        return msgspec.convert(record, shape)
    except msgspec.ValidationError:
        return msgspec.convert(_tidy(record, shape), shape, strict=False)


def _tidy(value: Any, shape: Any) -> Any:
    """Undo what other writers of the format do: null for an absent field, `[]` for `{}`, 4 for "4".

    Only typed fields change. A null inside a score or metadata is data, and stays.
    """
    allowed = _alternatives(shape)
    if isinstance(value, dict):
        if msgspec.Struct in allowed:
            return _tidy_fields(value, allowed[msgspec.Struct])
        if dict in allowed and allowed[dict] is not Any:
            kept = {key: item for key, item in value.items() if item is not None}
            return {key: _tidy(item, allowed[dict]) for key, item in kept.items()}
    elif isinstance(value, list):
        if list in allowed:
            return [_tidy(item, allowed[list]) for item in value]
    elif str in allowed and type(value) not in allowed:
        return _as_text(value, allowed)
    return value


def _tidy_fields(record: dict[str, Any], struct: type[msgspec.Struct]) -> dict[str, Any]:
    tidied = {
        name: _tidy(record[name], shape)
        for name, shape in _fields(struct).items()
        if name in record and not _absent(record[name], shape)
    }
    if issubclass(struct, Incidental):
        return {name: value for name, value in tidied.items() if _fits({name: value}, struct)}
    return tidied


def _fits(value: Any, shape: Any) -> bool:
    try:
        msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError:
        return False
    return True


def _absent(value: Any, shape: Any) -> bool:
    allowed = _alternatives(shape)
    if issubclass(allowed.get(msgspec.Struct, object), Incidental):
        return not isinstance(value, dict) and type(value) not in allowed
    if shape is Any or value not in (None, [], {}):
        return False
    return value is None or (
        type(value) not in allowed and not (value == {} and msgspec.Struct in allowed)
    )


def _as_text(scalar: Any, allowed: dict[Any, Any]) -> Any:
    if int in allowed and isinstance(scalar, float) and scalar.is_integer():
        return int(scalar)
    return "" if scalar is None else json.dumps(scalar)


@cache
def _alternatives(shape: Any) -> dict[Any, Any]:
    """Each kind of value that `shape` allows, with the shape of what that kind holds."""
    allowed: dict[Any, Any] = {}
    for option in get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,):
        if get_origin(option) in (list, dict):
            allowed[get_origin(option)] = get_args(option)[-1]
        elif isinstance(option, type) and issubclass(option, msgspec.Struct):
            allowed[msgspec.Struct] = option
        else:
            allowed[option] = option
    return allowed


@cache
def _fields(struct: type[msgspec.Struct]) -> dict[str, Any]:
    hints = get_type_hints(struct)
    names = zip(struct.__struct_fields__, struct.__struct_encode_fields__, strict=True)
    return {in_json: hints[name] for name, in_json in names}
