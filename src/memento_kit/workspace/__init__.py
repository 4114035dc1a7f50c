"""The ground floor: root, config, git, clock, errors and safe writes."""
