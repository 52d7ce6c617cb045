"""The recipe for the fitted scores of the object map. docs/changes.md describes it."""
