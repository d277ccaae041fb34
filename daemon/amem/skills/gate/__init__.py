"""The gate that a skill passes before it is installed."""

from amem.skills.gate.grade import Grade, grade_skill

__all__ = ["Grade", "grade_skill"]
