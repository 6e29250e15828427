"""Profiles with values whose figures the tests know."""
import json
import os

SECOND = 10 ** 9
QUEUE = {'label': 'queue', 'unit': 'events', 'kind': 'gauge', 'scope': 'process'}


def noted(*numbers, **more):
    return {'count': len(numbers), 'sum': sum(numbers), 'min': min(numbers), 'max': max(numbers),
            'last': numbers[-1], **more}


def write(name, regions, top=None, **run):
    """`regions` maps a path to its values, or to a pair of those and other keys. Each took two seconds."""
    ids, rows = {}, []
    for path, values in regions.items():
        values, more = values if isinstance(values, tuple) else (values, {})
        parent, _, label = path.rpartition(' > ')
        ids[path] = len(rows)
        rows.append({'id': ids[path], 'parent': ids.get(parent), 'label': label, 'count': 1, 'threads': 1,
                     'metrics': {'wall_clock': {'laps': 1, 'sum': 2 * SECOND, 'self': SECOND}}, 'values': values,
                     **more})
    os.makedirs(os.path.dirname(name) or '.', exist_ok=True)
    with open(name + '.new', 'w') as file:
        json.dump({'format': 'stint', 'version': 1, 'run': {'command': ['app'], **run}, 'components': [QUEUE],
                   'regions': rows, **(top or {})}, file)
    os.replace(name + '.new', name)


def queue(**level):
    return {}, {'metrics': {'queue': {'laps': 1, 'sum': 0, 'peak': 20, 'level': level}}}


def words(text):
    return [' '.join(line.split()) for line in text.splitlines()]
