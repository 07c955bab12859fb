"""Where the public log is kept: its published `files`, its `journal` on Kafka, its `witnesses`."""
