"""The endpoints, a module for each resource, with the shapes that they take and give."""
