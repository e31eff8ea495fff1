"""A closed round as a zip of plain files, and its verification. docs/bundle.md describes the format."""

from evaluation.bundle.building import build_bundle, bundle_name

__all__ = ["build_bundle", "bundle_name"]
