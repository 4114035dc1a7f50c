"""Packs: an organisation's own rules, playbooks, controls and notes, laid over ours."""
