"""Order queued work, and keep what it uses: on streams, in graphs and in other libraries."""
