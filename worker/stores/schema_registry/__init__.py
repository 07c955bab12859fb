"""A schema registry with Confluent's API: `client` asks it, and `protoc` compiles its Protobuf."""
