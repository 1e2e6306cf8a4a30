"""Make the project a git repository."""

import shutil
import subprocess

import pytest


def git(world, *arguments, folder=""):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    options = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid", "-c", "core.autocrlf=false"]
    subprocess.run(["git", *options, *arguments], cwd=world.project / folder, check=True, capture_output=True)


def commit(world, *paths, folder=""):
    """Commit the paths, or everything, to `main`, whatever `.gitignore` says."""
    git(world, "init", "-b", "main", folder=folder)
    git(world, "add", "--force", *(paths or ["."]), folder=folder)
    git(world, "commit", "--allow-empty", "-m", "change", folder=folder)
