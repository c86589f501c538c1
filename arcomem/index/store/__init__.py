"""The part of an index that holds each document's name, metadata and text."""
