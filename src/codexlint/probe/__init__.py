"""Run guard hooks to prove that they deny. Nothing else in codexlint runs what a tree holds."""
