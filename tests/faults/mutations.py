"""Ways to damage a file, each driven by a `random.Random`."""

import io
import json
import zipfile

import numpy as np

JUNK = (
    *(None, True, 0, 1, -1, 2, 0.5, 10**6, 10**30, 1e308, -1e308, 1e-320, float("nan")),
    *("", "x", "age", "male", "0001", "9999-12-31", "1e999", "\ud800", "arrays/0.npy"),
    *([], {}, [[]], [0], ["x"], [{}]),
)
ARRAY_CHANGES = (
    lambda a: a[:1],
    lambda a: a[:-1],
    lambda a: a[:0],
    lambda a: a[..., :1],
    lambda a: a[..., :-1],
    lambda a: a[None],
    lambda a: a[0],
    lambda a: np.concatenate([a, a]),
    lambda a: a.astype(str),
    lambda a: a.astype(complex),
    lambda a: a + np.nan,
)


def mutated_bytes(data, random):
    """Cut short, or with a few runs overwritten, dropped or repeated."""
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at, length = random.randrange(len(data) or 1), random.choice((1, 1, 1, 4, 200, len(data)))
        run = data[at : at + length]
        data[at : at + length] = random.choice(
            (random.randbytes(len(run)), bytes(len(run)), b"\xff" * len(run), b"", run * 2)
        )
    return bytes(data)


def mutated_json(text, random):
    """One value, at any depth, is dropped, doubled, or replaced by junk or by another value."""
    document = json.loads(text)
    places = list(_places(document))
    container, key = random.choice(places)
    donor, its_key = random.choice(places)
    change = random.randrange(5)
    if change == 0:
        del container[key]
    elif change == 1 and isinstance(container, list):
        container.append(container[key])
    else:
        other = json.loads(json.dumps(donor[its_key]))
        container[key] = other if change == 2 else random.choice(JUNK)
    return json.dumps(document).encode()


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))[:3]
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def members_of(zipped):
    with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_of(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def with_document(zipped, change):
    members = members_of(zipped)
    return zip_of(members | {"content.json": change(members["content.json"])})


def with_array(zipped, name, change):
    members = members_of(zipped)
    np.save(file := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
    return zip_of(members | {name: file.getvalue()})


def with_any_array_changed(zipped, random):
    names = [name for name in members_of(zipped) if name.endswith(".npy")]
    return with_array(zipped, random.choice(names), random.choice(ARRAY_CHANGES))
