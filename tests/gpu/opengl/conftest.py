"""A child process keeps OpenGL away from the other tests."""

import json

import pytest

from tests.gpu.opengl.egl import attempt


@pytest.fixture
def with_opengl(in_child, tmp_path):
    # A container has NVIDIA's library more often than the file that tells EGL about it.
    vendor = tmp_path / "nvidia.json"
    library = {"library_path": "libEGL_nvidia.so.0"}
    vendor.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": library}))
    env = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(vendor)}

    def with_opengl(function, **options):
        if reason := in_child(attempt, function, env=env, **options):
            pytest.skip(f"no OpenGL: {reason}")

    return with_opengl
