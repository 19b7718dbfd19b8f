{apiVersion: example.com/v1, kind: Cache, metadata: {name: warm, namespace: default}, spec: {state: warm, shards: 1}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {name: warming, namespace: default}, spec: {state: warming}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {name: paused, namespace: default}, spec: {state: paused}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {name: corrupt, namespace: default}, spec: {state: corrupt}}
---
{apiVersion: example.com/v1, kind: Cache, metadata: {name: mistyped, namespace: default}, spec: {state: warm, shards: many}}
