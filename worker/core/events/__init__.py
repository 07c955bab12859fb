"""The messages that wallets send and receive, and how they are read. No I/O.

`bet` is what comes in, and `answers` what goes out. `decode` reads a message: by a fast path if it
has the usual spelling, and otherwise through `lenient`. Both follow the fields in `table`, and so
do Avro and Protobuf: see `framing` and `binary`. Log entries, sealed seeds and pay orders are
defined here too. `worker.stores.kafka` carries the messages.
"""
