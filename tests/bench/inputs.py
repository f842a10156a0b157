"""Fresh stops of several shapes, and the same stops in each format."""

import functools
import heapq
import json
import math
import random

SIDE = 100_000


def uniform(n, draw):
    return [(draw.uniform(0, SIDE), draw.uniform(0, SIDE)) for _ in range(n)]


def clustered(n, draw):
    """Towns of very different sizes."""
    towns = uniform(max(2, math.isqrt(n) // 3), draw)
    homes = draw.choices(towns, [1 / rank for rank in range(1, len(towns) + 1)], k=n)
    return [(draw.gauss(x, SIDE / 100), draw.gauss(y, SIDE / 100)) for x, y in homes]


def grid(n, draw):
    side = math.isqrt(n - 1) + 1
    return [(100 * (i % side), 100 * (i // side)) for i in draw.sample(range(n), n)]


def collinear(n, draw):
    return [(x, x / 2) for x, _ in uniform(n, draw)]


def duplicated(n, draw):
    return draw.choices(uniform(max(2, n // 4), draw), k=n)


SHAPES = {shape.__name__: shape for shape in (uniform, clustered, grid, collinear, duplicated)}


def points(shape, n, seed):
    return [(round(x, 2), round(y, 2)) for x, y in SHAPES[shape](n, random.Random(seed))]


@functools.cache
def roads(n, seed):
    """Quickest times between n crossings of a street plan with one-way streets and main roads."""
    draw = random.Random(seed)
    side = math.isqrt(3 * n) + 2
    streets = [[] for _ in range(side * side)]
    for line in range(side):
        for stride, first in ((1, line * side), (side, line)):
            main = line % 6 == 0 or line == side - 1
            for a in range(first, first + stride * (side - 1), stride):
                b, seconds = a + stride, draw.randint(8, 16) if main else draw.randint(20, 60)
                for start, end in [(a, b), (b, a)] if main else [(a, b) if line % 2 else (b, a)]:
                    streets[start].append((seconds, end))
    stops = draw.sample(range(side * side), n)

    def times_from(stop):
        times, front = {}, [(0, stop)]
        while front:
            time, crossing = heapq.heappop(front)
            if crossing not in times:
                times[crossing] = time
                for seconds, end in streets[crossing]:
                    heapq.heappush(front, (time + seconds, end))
        return [times[other] for other in stops]

    return [times_from(stop) for stop in stops]


def degrees(stops):
    return [(round(13 + x / 70_000, 7), round(52 + y / 111_000, 7)) for x, y in stops]


def as_coordinates(stops):
    return json.dumps({"coordinates": stops})


def as_locations(stops):
    places = [{"lat": y, "lon": x, "id": f"s{i}"} for i, (x, y) in enumerate(degrees(stops))]
    return json.dumps({"locations": places})


def as_csv(stops):
    rows = (f'Stop {i},"Main St, {i}",{y},{x}\n' for i, (x, y) in enumerate(degrees(stops)))
    return "name,address,lat,lon\n" + "".join(rows)


def as_geojson(stops):
    features = [
        {
            "type": "Feature",
            "properties": {"name": f"Stop {i}"},
            "geometry": {"type": "Point", "coordinates": place},
        }
        for i, place in enumerate(degrees(stops))
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def as_tsplib(stops):
    nodes = "".join(f"{i} {x} {y}\n" for i, (x, y) in enumerate(stops, 1))
    return f"DIMENSION: {len(stops)}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{nodes}EOF\n"


def as_matrix(costs):
    return json.dumps({"matrix": costs})


def as_atsp(costs):
    head = f"TYPE: ATSP\nDIMENSION: {len(costs)}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
    rows = "".join(" ".join(map(str, row)) + "\n" for row in costs)
    return f"{head}EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n{rows}EOF\n"


# name: (writer, extension, media type)
POINT_FORMATS = {
    "coordinates": (as_coordinates, "json", "application/json"),
    "locations": (as_locations, "json", "application/json"),
    "CSV": (as_csv, "csv", "text/csv"),
    "GeoJSON": (as_geojson, "geojson", "application/geo+json"),
    "TSPLIB": (as_tsplib, "tsp", "text/x-tsplib"),
}
MATRIX_FORMATS = {
    "matrix": (as_matrix, "json", "application/json"),
    "TSPLIB matrix": (as_atsp, "atsp", "text/x-tsplib"),
}
