"""From paths to findings: what to check, running the checks, suppression, baselines and fixes."""
